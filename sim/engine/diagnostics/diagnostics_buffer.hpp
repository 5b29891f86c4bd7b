// The small values that one partition reports. Kernels write them to fixed places on the device, so that a
// graph can hold those kernels. After each batch one more kernel stores them into a ring in pinned memory.
#pragma once

#include "gpu/tables.hpp"
#include "sim/engine/batch.hpp"

namespace slipstream::engine {

/// Places in a page, in words: the latches, the counts, the changes, and then each tally behind a copy of the
/// counts. A partition leaves zeros where the others write, so all but the latches add up to the whole
/// grid's.
struct DiagnosticsLayout {
  explicit DiagnosticsLayout(const Case& input);

  std::size_t counts_at() const { return 1 + guards; }
  std::size_t changes_at() const { return counts_at() + guards; }
  std::size_t measurement_at(int measurement) const {
    return changes_at() + planes + measurement * (guards + measurement_words);
  }
  std::size_t words_of(const Batch& batch) const {
    return batch.measured == 0 ? changes_at() : measurement_at(batch.measurements());
  }

  std::size_t guards;
  std::size_t planes;
  std::size_t measurement_words;
};

class DiagnosticsBuffer {
 public:
  /// Queues the clearing of its memory on `stream`.
  DiagnosticsBuffer(const Case& input, gpu::Stream& stream);

  // For the partition's thread.
  BoundsMonitor bounds(int step_in_batch) const;
  /// Where a comparison stores a double for each plane of the slab.
  gpu::Span changes(const Box& slab) const;
  /// Notes the guards' counts, and returns the place for the model's tallies.
  gpu::Span begin_measurement(gpu::Stream& stream, int measurement_in_batch) const;
  void send(gpu::Stream& stream, const Batch& batch) const;
  /// For State::progress.
  gpu::Word* posted_progress() const { return progress() + 1; }

  /// The last step that the device says it has done, or -1. Any thread may ask at any time.
  std::int64_t completed_step() const;
  /// That, or what a kernel has posted since.
  double steps_done() const;
  /// For the coordinator, once the batch is done.
  std::span<const gpu::Word> record(const Batch& batch) const;

 private:
  gpu::Word* progress() const;
  gpu::Span words(std::size_t first, std::size_t count) const;

  DiagnosticsLayout layout_;
  std::size_t record_words_;
  gpu::Buffer record_;
  gpu::Buffer ring_;  ///< A page for each batch in flight, the states done, and what kernels post.
  gpu::Tables tables_;
  BoundsMonitor bounds_;
};

}  // namespace slipstream::engine
