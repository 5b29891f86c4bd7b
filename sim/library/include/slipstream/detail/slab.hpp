// What the engine tells a kernel. Nothing in this folder is for users: it may change in any release.
#pragma once

#include <stdexcept>
#include <string>

#include "slipstream/types.hpp"

namespace slipstream::detail {

inline constexpr int most_arrays = 32;
inline constexpr int most_signals = 16;

/// The indices of a step's parameters, which are stored as doubles.
enum Cue : int { step, time, first_signal };

struct Axis {
  int cells = 1;
  int reach = 0;           ///< A kernel may read this many cells away.
  int period = 0;          ///< It is 0 unless a read beyond a face has to wrap round.
  bool is_closed = false;  ///< If true, reads beyond the faces give zero.
  double first_centre = 0;

  SLIPSTREAM_HOST_DEVICE bool is_inner(int low, int high) const {
    return low >= reach && high + reach <= cells;
  }

  /// Whether an offset can wrap round more than once.
  bool is_thin() const { return period != 0 && period < reach; }

  /// Alters `offset` to lead from cell `at` to a stored value, and returns false if there is none. Unless the
  /// axis may be thin, this needs no branch. A branch would make each load wait for the one before.
  SLIPSTREAM_HOST_DEVICE bool fold(int at, int& offset, bool may_be_thin) const {
    if (may_be_thin && period != 0) offset %= period;
    if (offset == 0) return true;
    const bool is_beyond = offset < 0 ? at < -offset : at >= cells - offset;
    offset += !is_beyond ? 0 : offset < 0 ? period : -period;
    return !(is_beyond && is_closed);
  }
};

/// A kernel's arguments. They hold no std::array, which device code can use only with a special flag.
struct Slab {
  Box box;  ///< The cells to visit.
  Axis x;
  Axis y;
  Axis z;
  double spacing = 1;
  int plane = 0;           ///< The number of values from one z to the next, or 0 in 2D.
  std::int64_t first = 0;  ///< The linear index in the whole grid of each array's first stored value.
  const void* in[most_arrays] = {};
  void* out[most_arrays] = {};
  const char* const* names = nullptr;  ///< The arrays' names, in host memory.
  const double* cue = nullptr;
  double* results = nullptr;      ///< A functor that returns a number stores it here.
  std::int64_t first_result = 0;  ///< `results[0]` belongs to the cell with this `place`.
  unsigned long long* amended = nullptr;

  SLIPSTREAM_HOST_DEVICE std::int64_t place(const Index& cell) const {
    return std::int64_t{cell.z} * plane + std::int64_t{cell.y} * x.cells + cell.x - first;
  }

  // These checks run only on the host.
  void require_readable(AnyArray array, int dx, int dy, int dz) const {
    require_declared(array.number);
    const auto exceeds = [&](int reach) {
      return dx < -reach || dx > reach || dy < -reach || dy > reach || dz < -reach || dz > reach;
    };
    if (exceeds(in[array.number] == out[array.number] ? 0 : x.reach)) refuse_read(array, dx, dy, dz);
  }
  void require_writable(AnyArray array) const {
    require_declared(array.number);
    if (out[array.number] == nullptr) refuse_write(array);
  }
  static void require_declared(int number) {
    if (number < 0) refuse_unset();
  }

  [[noreturn, gnu::noinline]] void refuse_read(AnyArray array, int dx, int dy, int dz) const {
    const char* fault = x.reach == 0 ? "but an amend functor may read only its own cell"
                        : in[array.number] == out[array.number]
                            ? "in a stage that writes it in place; make it a swapped array"
                            : "which is beyond its halo; Model::halo widens that";
    throw std::out_of_range(std::string("the model reads \"") + names[array.number] + "\" at the offset (" +
                            std::to_string(dx) + ", " + std::to_string(dy) + ", " + std::to_string(dz) +
                            "), " + fault);
  }
  [[noreturn, gnu::noinline]] void refuse_write(AnyArray array) const {
    throw std::out_of_range(std::string("the model takes `out` of \"") + names[array.number] +
                            "\", an array that its stage does not list; a monitor or a field has only `in`");
  }
  [[noreturn, gnu::noinline]] static void refuse_unset() {
    throw std::out_of_range("the model uses an Array or a Signal that was never given a value");
  }
};

/// Says which faces may be within a cell's reach: none, those of x, or any. `thin` replaces `any` in a grid
/// with a thin axis. The value is a compile-time constant once a functor is inlined.
enum class Near { none, x, any, thin };

struct LaunchAccess;

}  // namespace slipstream::detail
