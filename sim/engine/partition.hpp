// One slab of the grid on one device: its state, its streams, and the order of a batch and of a step.
#pragma once

#include <deque>
#include <map>

#include "gpu/timeline.hpp"
#include "sim/engine/arrays.hpp"
#include "sim/engine/far_links.hpp"
#include "sim/engine/logbook.hpp"

namespace slipstream::engine {

/// Is told the share of the initial state that has been set.
using Filling = std::function<void(double)>;

/// Only its own thread uses it while stepping, apart from `wait_for` and the logbook.
class Partition {
 public:
  enum Side : int { low, high };

  /// Allocates the state, and initialises it unless the run is resumed. If it is `alone`, it needs no links,
  /// and may replay its batches as graphs.
  Partition(const Case& setup, gpu::Device& device, const Box& slab, bool alone, const Filling& filling);
  ~Partition() { drain(); }

  /// Sends this partition's edge on `side` to the neighbour there, which may be itself.
  void link(Side side, Partition& neighbour, bool direct);
  /// Exchanges that edge with another rank.
  void link_far(Side side);

  /// Queues the steps, and the report that follows them. In each step, `meet` must wait for all other
  /// partitions to call it too. The coordinator must have read the batch that last used this one's slot.
  /// `to_host` moves the halos that leave through pinned memory.
  void queue(const Batch& batch, gpu::Copier to_host, const std::function<void()>& meet);
  /// Queues the packing of some points of a stream's field, at the end of the last batch.
  void pack(const Output& output, std::size_t field, const Box& points, gpu::Span target);
  /// Blocks until one of the batches in flight is done.
  void wait_for(const Batch& batch) const { batch_done_[batch.slot()].synchronize(batch.number); }
  void drain() noexcept;

  gpu::Device& device() const { return main_.device(); }
  const Box& slab() const { return slab_; }
  gpu::Stream& stream() { return main_; }
  gpu::Timeline& timeline() { return main_timeline_; }
  gpu::Timeline& edge_timeline() { return edge_timeline_; }
  const Arrays& arrays() const { return arrays_; }
  const Logbook& logbook() const { return logbook_; }
  /// Of a step of the last batch that was queued.
  State state(std::int64_t step) const;

 private:
  void initialise(const Filling& filling);
  /// The halo that starts at a plane, in both copies of the state.
  HaloLink::Pair halo_at(int plane) const;
  /// Takes those planes out of the interior.
  HaloLink::Pair claim_edge(Side side);
  HaloLink::Pair ghost(Side side) const;
  void send_cues();
  void compare();
  void step(std::int64_t step, gpu::Copier to_host, const std::function<void()>& meet);
  void replay(const std::function<void()>& queue_steps);

  const Case* setup_;
  Box slab_;
  Box interior_;
  bool alone_;
  gpu::Stream main_;
  gpu::Stream edges_;
  gpu::Timeline main_timeline_;
  gpu::Timeline edge_timeline_;
  std::array<gpu::Buffer, 2> states_;
  Arrays arrays_;
  gpu::Buffer cues_;  ///< For the states from before the batch to its end.
  gpu::Buffer cue_ring_;
  std::unique_ptr<Solver> solver_;
  Logbook logbook_;
  Batch batch_{.first = setup_->start.ledger.step};
  /// By the parity of a batch's first step, its length, its tallies and the model's turns before it. A
  /// pattern that came once has no graph yet.
  std::map<std::tuple<bool, int, std::uint64_t, std::ptrdiff_t>, std::optional<gpu::Graph>> graphs_;
  std::deque<HaloLink> outgoing_;
  std::vector<HaloLink*> incoming_;
  FarLinks far_;
  gpu::Event ready_;
  gpu::Event edges_done_;
  std::deque<gpu::Event> batch_done_;
};

using Partitions = std::deque<Partition>;

/// Cuts this rank's share of the grid into a slab for each device, and links the neighbours. Returns how many
/// links use the host.
int make_partitions(const Case& setup, const gpu::Devices& devices, Partitions& partitions,
                    const Filling& filling);

}  // namespace slipstream::engine
