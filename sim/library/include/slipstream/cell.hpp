// The argument of a per-cell functor: one cell, with access to its own values and its neighbours'.
#pragma once

#include "slipstream/detail/slab.hpp"

namespace slipstream {

class Cell {
 public:
  /// Only Slipstream makes one.
  SLIPSTREAM_HOST_DEVICE Cell(const detail::Slab& slab, Index index, std::int64_t place, detail::Near near)
      : slab_(slab), index_(index), place_(place), near_(near) {}

  /// Returns the cell's index in the whole grid.
  SLIPSTREAM_HOST_DEVICE Index index() const { return index_; }
  SLIPSTREAM_HOST_DEVICE Point centre() const {
    return {slab_.x.first_centre + index_.x * slab_.spacing, slab_.y.first_centre + index_.y * slab_.spacing,
            slab_.z.first_centre + index_.z * slab_.spacing};
  }

  /// `step`, `time` and `value` refer to the state that the step starts from, or that is being measured.
  SLIPSTREAM_HOST_DEVICE std::int64_t step() const {
    return static_cast<std::int64_t>(slab_.cue[detail::step]);
  }
  SLIPSTREAM_HOST_DEVICE double time() const { return slab_.cue[detail::time]; }
  SLIPSTREAM_HOST_DEVICE double value(Signal signal) const {
#ifndef __CUDA_ARCH__
    if (near_ != detail::Near::none) detail::Slab::require_declared(signal.number);
#endif
    return slab_.cue[detail::first_signal + signal.number];
  }

  /// Returns the latest value of this cell, or of a neighbour up to the halo's width away. Beyond a face that
  /// is not periodic, the value is 0.
  template <class Value>
  SLIPSTREAM_HOST_DEVICE Value in(Array<Value> array, int dx = 0, int dy = 0, int dz = 0) const {
#ifndef __CUDA_ARCH__
    if (near_ != detail::Near::none) slab_.require_readable(array, dx, dy, dz);
#endif
    const auto fold = [&](const detail::Axis& axis, int at, int& by, detail::Near from) {
      return near_ < from || axis.fold(at, by, near_ == detail::Near::thin);
    };
    const bool has_x = fold(slab_.x, index_.x, dx, detail::Near::x);
    const bool has_y = fold(slab_.y, index_.y, dy, detail::Near::any);
    const bool has_z = fold(slab_.z, index_.z, dz, detail::Near::any);
    const int offset = dx + dy * slab_.x.cells + dz * slab_.plane;
    const Value* own = global(static_cast<const Value*>(slab_.in[array.number]) + place_);
    return has_x && has_y && has_z ? own[offset] : 0;
  }

  /// Returns a reference for this cell's new value. Until it is set, it holds the value from one step before
  /// `in`. For an in-place array, it holds the same value as `in`.
  template <class Value>
  SLIPSTREAM_HOST_DEVICE Value& out(Array<Value> array) const {
#ifndef __CUDA_ARCH__
    if (near_ != detail::Near::none) slab_.require_writable(array);
#endif
    return *global(static_cast<Value*>(slab_.out[array.number]) + place_);
  }

 private:
  template <class Value>
  SLIPSTREAM_HOST_DEVICE static Value* global(Value* address) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    return address;
  }

  const detail::Slab& slab_;
  Index index_;
  std::int64_t place_;
  detail::Near near_;
};

}  // namespace slipstream
