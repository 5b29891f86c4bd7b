// An HDF5 file that holds a series' fields under /fields, as frames and checkpoints do. Only io's own sources
// include this.
#pragma once

#include <memory>

#include "io/files/atomic_file.hpp"
#include "io/hdf5/handle.hpp"
#include "io/sink.hpp"

namespace slipstream::io {

hid_t value_type(const Series& series, const Field& field);
/// In HDF5's order: z, y, x, and the components if there are several.
hdf5::Shape shape_of(const Field& field, const Triple& points);
hdf5::Handle block_of(const Field& field, const Triple& points, const Triple& low, const Triple& size);

/// It gives the writer a few MiB at a time, so that a small frame of another stream gets its turn.
class ArrayFile {
 public:
  ArrayFile(const Path& path, const Series& series);
  ArrayFile(const ArrayFile&) = delete;
  ArrayFile& operator=(const ArrayFile&) = delete;
  ~ArrayFile();

  void write(const FramePart& part);
  /// In place of `write`: the fields are views of the ranks' parts, which must be there.
  void join();
  /// `finish` runs on the writer's thread, and adds to the file whatever else it holds.
  std::unique_ptr<AtomicFile> close(const std::function<void(const hdf5::Handle&)>& finish);

 private:
  /// A run of a field's values in the file's order.
  struct Piece {
    std::size_t field = 0;
    Triple low{};
    Triple size{};
    std::span<const std::byte> values;
  };

  void create(bool joins);
  void view_parts(const hdf5::Handle& storage, const Field& field) const;
  std::vector<Piece> cut(const FramePart& part) const;
  void write_plain(const std::vector<Piece>& pieces);
  void write_compressed(const std::vector<Piece>& pieces);
  /// On the writer's thread. An error gets the file's name.
  void writing(const std::function<void()>& work) const;
  void note_written(std::size_t bytes);

  const Series& series_;
  std::unique_ptr<AtomicFile> draft_;
  std::vector<Triple> blocks_;  ///< The shape of each field's pieces.
  std::size_t unsent_bytes_ = 0;
  // The writer's.
  std::optional<hdf5::Handle> file_;
  std::vector<hdf5::Handle> datasets_;
};

}  // namespace slipstream::io
