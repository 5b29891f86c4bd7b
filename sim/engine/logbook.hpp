// The small values that one partition reports. Kernels write them to fixed places on the device, so that a
// graph can hold those kernels. After each batch one more kernel stores them into a ring in pinned memory.
#pragma once

#include "gpu/tables.hpp"
#include "sim/engine/batch.hpp"

namespace slipstream::engine {

class Logbook {
 public:
  /// Queues the clearing of its memory on `stream`.
  Logbook(const Case& setup, gpu::Stream& stream);

  // For the partition's thread.
  Watch watch(int step_in_batch) const;
  /// Where a comparison stores a double for each plane of the slab.
  gpu::Span changes(const Box& slab) const;
  /// Notes the guards' counts, and returns the place for the model's tallies.
  gpu::Span begin_tally(gpu::Stream& stream, int tally_in_batch) const;
  void send(gpu::Stream& stream, const Batch& batch) const;

  /// The last step that the device says it has done, or -1. Any thread may ask at any time.
  std::int64_t completed_step() const;

  // For the coordinator, once the batch is done.
  std::span<const gpu::Word> latches(const Batch& batch) const { return sent(batch, 0, 1 + guards_); }
  double largest_change(const Batch& batch) const;
  /// At the batch's end, or at one of its tallies.
  std::span<const gpu::Word> amended(const Batch& batch) const { return sent(batch, counts_at(), guards_); }
  std::span<const gpu::Word> amended(const Batch& batch, int tally) const {
    return sent(batch, tally_at(tally), guards_);
  }
  std::span<const gpu::Word> tallies(const Batch& batch, int tally) const {
    return sent(batch, tally_at(tally) + guards_, tally_words_);
  }

 private:
  // Places are in words: the latches, the counts, the changes, and then each tally behind a copy of the
  // counts.
  std::size_t counts_at() const { return 1 + guards_; }
  std::size_t changes_at() const { return counts_at() + guards_; }
  std::size_t tally_at(int tally) const { return changes_at() + planes_ + tally * (guards_ + tally_words_); }
  gpu::Span words(std::size_t first, std::size_t count) const;
  std::span<const gpu::Word> sent(const Batch& batch, std::size_t first, std::size_t count) const;

  std::size_t guards_;
  std::size_t planes_;
  std::size_t tally_words_;
  std::size_t page_words_;
  gpu::Buffer page_;
  gpu::Buffer ring_;  ///< A page for each batch in flight, and then the progress.
  gpu::Tables tables_;
  Watch watch_;
};

}  // namespace slipstream::engine
