// What a run hands over to be kept: frames, monitor rows and checkpoints.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace slipstream::io {

using Triple = std::array<int, 3>;

inline std::size_t count_of(const Triple& size) {
  return std::size_t{1} * size[0] * size[1] * size[2];
}

struct Range {
  double low = 0;
  double high = 0;
};

struct Field {
  std::string name;
  int components = 1;
  std::string units;
  bool is_double = false;  ///< Whatever its series' precision.
  /// For pictures: values that it is likely to reach, and the one component that it has, if so.
  std::optional<Range> usual{};
  std::optional<int> only_component{};
  std::optional<Range> from_rest{};  ///< Stands in for `usual` where the field starts as one value.
};

struct Block {
  Triple low{};
  Triple size{};
};

enum class Format { hdf, vtp, png, checkpoint };

/// What all frames of an output stream have in common. Axes are x, y, z.
struct Series {
  std::string name;
  Triple points{};
  std::array<double, 3> origin{};  ///< Of the first point.
  double spacing = 0;
  double thickness = 0;  ///< Of a cell, which is how thick an axis with one point is shown.
  std::size_t value_bytes = sizeof(float);
  std::vector<Field> fields{};
  Format format = Format::hdf;
  bool compress = false;
  double iso_value = 0;          ///< Of the first field, for vtp.
  std::optional<Range> range{};  ///< Of the colours, for png.
  std::vector<Block> shares{};   ///< The points of each rank, if there are several. Some may have none.

  int mantissa_bits() const { return value_bytes == sizeof(float) ? 23 : 52; }
  std::size_t bytes_of(const Field& field) const { return field.is_double ? sizeof(double) : value_bytes; }
  std::size_t point_bytes() const {
    std::size_t bytes = 0;
    for (const Field& field : fields) bytes += field.components * bytes_of(field);
    return bytes;
  }
  std::size_t frame_bytes() const { return point_bytes() * count_of(points); }
  /// Parts are cut across this axis, so that each is one run of the file.
  int slowest_axis() const { return points[2] > 1 ? 2 : points[1] > 1 ? 1 : 0; }
  /// A frame with no points still has one.
  int layers() const { return std::max(points[slowest_axis()], 1); }
  std::size_t layer_bytes() const { return frame_bytes() / layers(); }
};

struct Stamp {
  std::int64_t step = 0;
  double time = 0;
};

/// A block of a frame; usually all of it. A frame's parts arrive in order, and all but the last are equally
/// thick.
struct FramePart {
  const Series* series = nullptr;
  Stamp stamp;
  Triple low{};
  Triple high{};
  /// For each field, its values in the order [z][y][x][component]. They are valid only during the call.
  std::vector<std::span<const std::byte>> values;
  bool is_extra = false;  ///< It is there only because the run ends, so a resumed run must not feel it.

  bool starts_frame() const { return low == Triple{}; }
  bool ends_frame() const { return high == series->points; }
};

struct Row {
  Stamp stamp;
  std::vector<double> values;
};

/// Each series has a thread of its own that calls it, and so have the rows, and the checkpoints.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const FramePart& part) = 0;
  virtual void write(const Row& row) = 0;
  /// Follows each group of rows.
  virtual void flush() {}
  /// Returns once all that has been written is on the disk. Any thread may call it.
  virtual void sync() {}
  /// Follows the last frame and row, and comes before the last checkpoint.
  virtual void finish() { sync(); }

  /// Takes a part of a checkpoint, which counts for nothing until it is sealed.
  virtual void write_checkpoint(const FramePart& /*part*/) {}
  /// Follows all frames and rows up to the checkpoint's step. `ledger` is what it holds beside its arrays.
  virtual void commit_checkpoint(const std::string& /*ledger*/) {}
};

}  // namespace slipstream::io
