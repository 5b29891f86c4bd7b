// What the engine tells a kernel. Nothing in this folder is for users: it may change in any release.
#pragma once

#include <stdexcept>

#include "slipstream/types.hpp"

namespace slipstream::detail {

inline constexpr int most_arrays = 32;
inline constexpr int most_signals = 16;

/// The numbers of a step, as doubles.
enum Cue : int { step, time, first_signal };

struct Axis {
  int cells = 1;
  int reach = 0;           ///< How far away a kernel may read.
  int period = 0;          ///< 0 unless a read beyond a face has to wrap round.
  bool is_closed = false;  ///< Then there are zeros beyond its faces.
  double first_centre = 0;

  SLIPSTREAM_HOST_DEVICE bool is_inner(int low, int high) const {
    return low >= reach && high + reach <= cells;
  }

  /// Alters `offset` so that it leads from cell `at` to a stored value, if there is one.
  SLIPSTREAM_HOST_DEVICE bool fold(int at, int& offset) const {
    if (offset == 0 || static_cast<unsigned>(at + offset) < static_cast<unsigned>(cells)) return true;
    if (period != 0) offset = ((at + offset) % period + period) % period - at;
    return !is_closed;
  }
};

/// It holds no std::array, which device code can use only with a special flag.
struct Slab {
  Box box;  ///< The cells to visit.
  Axis x;
  Axis y;
  Axis z;
  double spacing = 1;
  int plane = 0;           ///< Values from one z to the next; 0 in 2D.
  std::int64_t first = 0;  ///< The place in the whole grid of each array's first stored value.
  const void* in[most_arrays] = {};
  void* out[most_arrays] = {};
  const double* cue = nullptr;
  double* results = nullptr;      ///< Of a functor that returns a number,
  std::int64_t first_result = 0;  ///< from this one of the stored values on.
  unsigned long long* amended = nullptr;

  SLIPSTREAM_HOST_DEVICE std::int64_t place(const Index& cell) const {
    return std::int64_t{cell.z} * plane + std::int64_t{cell.y} * x.cells + cell.x - first;
  }

  // Only the host checks these, and a Cell asks only near the faces, where that costs nothing that matters.
  SLIPSTREAM_HOST_DEVICE void require_within_reach([[maybe_unused]] int dx, [[maybe_unused]] int dy,
                                                   [[maybe_unused]] int dz) const {
#ifndef __CUDA_ARCH__
    const auto exceeds = [&](int offset) { return offset < -x.reach || offset > x.reach; };
    if (exceeds(dx) || exceeds(dy) || exceeds(dz))
      throw std::out_of_range("the model reads a cell beyond its halo, or another cell while it amends one");
#endif
  }
  SLIPSTREAM_HOST_DEVICE void require_writable([[maybe_unused]] AnyArray array) const {
#ifndef __CUDA_ARCH__
    if (out[array.number] == nullptr)
      throw std::out_of_range("the model writes an array that its stage does not list");
#endif
  }
};

/// The faces that a cell may be within reach of. It is a constant once a functor is inlined.
enum class Near { none, x, any };

struct LaunchAccess;

}  // namespace slipstream::detail
