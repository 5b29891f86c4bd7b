#include "gpu/timeline.hpp"

#include <chrono>

#ifdef SLIPSTREAM_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) static_cast<void>(name)
#define nvtxRangePop() static_cast<void>(0)
#endif

namespace slipstream::gpu {

Range::Range(const char* name) {
  nvtxRangePushA(name);
}

Range::~Range() {
  nvtxRangePop();
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Timeline::Timeline(Stream& stream, bool enabled) : stream_(&stream) {
  constexpr std::size_t entries_in_flight = 256;
  if (!enabled) return;
  const auto make = [&] { return stream.device().make_event(Timing::on); };
  while (ring_.size() < entries_in_flight) ring_.push_back({make(), make()});
  anchor_ = make();
  // A stream's first operation is slow to complete, which would offset the timeline, so this repeats it.
  for (int round = 0; round < 3; ++round) {
    stream.queue().record(*anchor_);
    anchor_->synchronize();
  }
  anchor_time_ = now();
}

bool Timeline::open(const char* name, std::int64_t step) {
  if (ring_.empty() || is_open_ || entries_.size() == max_entries) return false;
  if (entries_.size() - read_ == ring_.size()) read_oldest();
  stream_->queue().record(*events(entries_.size())[0]);
  entries_.push_back({name, step});
  return is_open_ = true;
}

void Timeline::close() {
  stream_->queue().record(*events(entries_.size() - 1)[1]);
  is_open_ = false;
}

void Timeline::read_oldest() {
  auto& [start, end] = events(read_);
  end->synchronize();
  Entry& entry = entries_[read_++];
  entry.start = anchor_time_ + start->seconds_since(*anchor_);
  entry.end = entry.start + end->seconds_since(*start);
  anchor_.swap(end);
  anchor_time_ = entry.end;
}

std::vector<Timeline::Entry> Timeline::finish() {
  try {
    while (read_ + (is_open_ ? 1 : 0) < entries_.size()) read_oldest();
  } catch (...) {
    // The run has already seen this device failure, and reports it.
  }
  return {entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(read_)};
}

}  // namespace slipstream::gpu
