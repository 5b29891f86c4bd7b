// Your loop, our writer: turns arrays on your GPUs into a ParaView series, while your kernels go on.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "slipstream/types.hpp"

namespace slipstream {

/// Bad arguments and a folder that is refused throw, and so does the next call after a failure of the disk or
/// a GPU. All exceptions are std::exception. No call changes the thread's current GPU.
class SLIPSTREAM_API Writer {
 public:
  static constexpr int host = -1;

  struct Field {
    std::string name;
    std::string units{};
    int components = 1;  ///< 1, 2 or 3, each an array of its own.
  };

  /// The part of the grid that one thread hands over. Slabs follow each other along z, or along y if there is
  /// one z.
  struct Slab {
    int planes = 0;
    int device = 0;  ///< A CUDA device number, or `host`.
  };

  struct Options {
    Index cells;  ///< Of the whole grid; z is 1 in 2D.
    std::vector<Field> fields{};
    double spacing = 1;
    Point origin{};  ///< The box's low corner.
    /// The default is one, on the current GPU; or on the host, if there is no GPU.
    std::vector<Slab> slabs{};
    /// For arrays with ghost cells or padding: the values from one y to the next, and from one z to the next.
    int row_pitch = 0;
    std::int64_t plane_pitch = 0;
    std::string name = "fields";  ///< The series is FOLDER/NAME.hdf.series.
    /// Frames that can be on their way. Each takes its size on the GPUs, and again in pinned memory.
    int buffers = 2;
    bool double_precision = false;   ///< Of the files.
    std::optional<int> keep_bits{};  ///< Rounds each mantissa to so many bits, and compresses.
    bool overwrite = false;          ///< Without it, a folder that holds results is refused.
  };

  /// Takes the folder, and all the memory that it needs.
  Writer(const std::filesystem::path& folder, const Options& options);
  Writer(Writer&& other) noexcept;
  Writer& operator=(Writer&& other) noexcept;
  /// Waits for the disk, as does `exit` for a Writer that is still alive. It cannot throw, so it prints a
  /// failure that no call has thrown.
  ~Writer();

  /// Hands over one slab of a frame: the address of its first cell in each component of each field. It is
  /// read after the work that is on `stream`, and before what comes next. The call waits only if all buffers
  /// are full; for a slab on the host, until it is copied. Each slab needs one call for each frame, from one
  /// thread at a time, with the same steps. Steps and times must rise. If it throws for one of several slabs,
  /// the Writer is abandoned.
  void write(std::int64_t step, double time, const std::vector<const float*>& arrays,
             CUstream_st* stream = nullptr, int slab = 0);
  void write(std::int64_t step, double time, const std::vector<const double*>& arrays,
             CUstream_st* stream = nullptr, int slab = 0);
  void write(std::int64_t step, double time, std::initializer_list<const float*> arrays,
             CUstream_st* stream = nullptr, int slab = 0) {
    write(step, time, std::vector<const float*>(arrays), stream, slab);
  }
  void write(std::int64_t step, double time, std::initializer_list<const double*> arrays,
             CUstream_st* stream = nullptr, int slab = 0) {
    write(step, time, std::vector<const double*>(arrays), stream, slab);
  }

  /// For a thread that cannot go on. Whole frames are kept, and each `write` and `flush` throws `reason` from
  /// now on, also one that is waiting.
  void abandon(const std::string& reason);

  /// Returns when all frames that every slab has handed over are on the disk. Any thread may call it.
  void flush();

  /// The file to open in ParaView.
  std::filesystem::path series() const;

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace slipstream
