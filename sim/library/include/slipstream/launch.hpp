// What the engine hands to the function that launches a kernel of your own.
#pragma once

#include "slipstream/detail/slab.hpp"

namespace slipstream {

/// Lets a long kernel move the progress display. Pass it by value.
class Progress {
 public:
  Progress() = default;
  Progress(double* target, double start, double span) : target_(target), start_(start), span_(span) {}

  /// Reports that `share` of this launch is done, from 0 to 1. One thread should call it now and then.
  /// The call never blocks.
  SLIPSTREAM_HOST_DEVICE void report(double share) const {
    if (target_ == nullptr) return;
    double steps = start_ + share * span_;
#ifdef __CUDA_ARCH__
    *static_cast<volatile double*>(target_) = steps;
#else
    __atomic_store(target_, &steps, __ATOMIC_RELAXED);
#endif
  }

 private:
  double* target_ = nullptr;
  double start_ = 0;
  double span_ = 0;
};

/// Arrays are dense, with x running fastest. The box consists of whole planes across the last axis, and the
/// arrays extend beyond both its ends by the halo's width.
class Launch {
 public:
  /// Only Slipstream makes one.
  Launch(const detail::Slab& slab, CUstream_st* stream) : slab_(slab), stream_(stream) {}

  /// Queue all work on this stream, and do not wait for it. Its GPU is current. It is null on the CPU.
  CUstream_st* stream() const { return stream_; }
  /// Returns the cells to update, as indices in the whole grid.
  const Box& box() const { return slab_.box; }
  /// Returns the number of values from one plane across the last axis to the next.
  std::int64_t plane() const { return slab_.plane != 0 ? slab_.plane : slab_.x.cells; }

  /// The address of the box's first cell, among the values that Cell::in and Cell::out would give.
  template <class Value>
  const Value* in(Array<Value> array) const {
    detail::Slab::require_declared(array.number);
    return static_cast<const Value*>(slab_.in[array.number]) + slab_.place(slab_.box.low);
  }
  template <class Value>
  Value* out(Array<Value> array) const {
    slab_.require_writable(array);
    return static_cast<Value*>(slab_.out[array.number]) + slab_.place(slab_.box.low);
  }

  /// `step`, `time` and `value` refer to the state that the step starts from.
  std::int64_t step() const { return static_cast<std::int64_t>(cue_[detail::step]); }
  double time() const { return cue_[detail::time]; }
  double value(Signal signal) const {
    detail::Slab::require_declared(signal.number);
    return cue_[detail::first_signal + signal.number];
  }

  Progress progress() const { return progress_; }

 private:
  friend struct detail::LaunchAccess;

  detail::Slab slab_;
  CUstream_st* stream_;
  double cue_[detail::first_signal + detail::most_signals] = {};
  Progress progress_;
};

}  // namespace slipstream
