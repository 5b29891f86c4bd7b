// One slab of the grid on one device: its state, its streams, and the order of a batch and of a step.
#pragma once

#include <deque>
#include <map>

#include "sim/engine/diagnostics/diagnostics_buffer.hpp"
#include "sim/engine/halo/halo_exchange.hpp"
#include "sim/engine/output/frame_source.hpp"

namespace slipstream::engine {

/// Is told the share of the initial state that has been set.
using ProgressCallback = std::function<void(double)>;

/// Only its own thread uses it while stepping, apart from `wait_for` and the logbook.
class Partition final : public FrameSource {
 public:
  /// Allocates the state, and initialises it unless the run is resumed. If it is `alone`, it needs no links,
  /// and may replay its batches as graphs.
  Partition(const Case& setup, gpu::Device& device, const Box& slab, bool alone,
            const ProgressCallback& on_progress);
  ~Partition() override { drain(); }

  /// Queues the steps, and the report that follows them. In each stage, `meet` must wait for all other
  /// partitions to call it too. The coordinator must have read the batch that last used this one's slot.
  /// `to_host` moves the halos that leave through pinned memory.
  void queue(const Batch& batch, gpu::Copier to_host, const std::function<void()>& meet);
  /// At the end of the last batch.
  void pack(const Output& output, std::size_t field, const Box& points, gpu::Span target) override;
  /// Blocks until one of the batches in flight is done.
  void wait_for(const Batch& batch) const { batch_done_[batch.slot()].synchronize(batch.number); }
  void drain() noexcept;

  gpu::Device& device() const { return main_.device(); }
  const Box& slab() const { return slab_; }
  Box cells() const override { return setup_->layout.to_grid(slab_); }
  HaloExchange& halos() { return halos_; }
  gpu::Stream& stream() override { return main_; }
  gpu::Timeline& timeline() override { return main_timeline_; }
  gpu::Timeline& edge_timeline() { return edge_timeline_; }
  const Arrays& arrays() const { return arrays_; }
  const DiagnosticsBuffer& diagnostics() const { return diagnostics_; }

 private:
  void initialise(const ProgressCallback& on_progress);
  /// Of a step of the last batch that was queued.
  State state(std::int64_t step) const;
  void send_cues();
  void run_stage(std::int64_t step, int stage, gpu::Copier to_host, const std::function<void()>& meet);
  void replay(const std::function<void()>& queue_steps);

  const Case* setup_;
  Box slab_;
  bool alone_;
  gpu::Stream main_;
  gpu::Stream edges_;
  gpu::Timeline main_timeline_;
  gpu::Timeline edge_timeline_;
  Arrays arrays_;
  gpu::Buffer cues_;  ///< For the states from before the batch to its end.
  gpu::Buffer cue_ring_;
  std::unique_ptr<Solver> solver_;
  DiagnosticsBuffer diagnostics_;
  Batch batch_{.first = setup_->restart.metadata.step};
  /// By the parity of a batch's first step, its length, its tallies and the model's turns before it. A
  /// pattern that came once has no graph yet.
  std::map<std::tuple<bool, int, std::uint64_t, std::ptrdiff_t>, std::optional<gpu::Graph>> graphs_;
  HaloExchange halos_;
  gpu::Event ready_;
  gpu::Event edges_done_;
  std::deque<gpu::Event> batch_done_;
};

using Partitions = std::deque<Partition>;

/// What has become of the links between one rank's partitions.
struct LinkReport {
  int through_host = 0;
  Warnings warnings;
};

/// Cuts this rank's share of the grid into a slab for each device, and links the neighbours.
LinkReport make_partitions(const Case& setup, const gpu::Devices& devices, Partitions& partitions,
                           const ProgressCallback& on_progress);

}  // namespace slipstream::engine
