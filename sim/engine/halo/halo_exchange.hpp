// Where one partition meets its neighbours: its edges, and the halos that follow each stage of a step.
#pragma once

#include "sim/engine/arrays.hpp"
#include "sim/engine/halo/host_transport.hpp"

namespace slipstream::engine {

/// The most device memory that a partition's links take.
std::size_t relay_bytes(const Case& setup);

class HaloExchange {
 public:
  enum Side : int { low, high };

  /// `arrays` must outlive it.
  HaloExchange(const Case& setup, gpu::Device& device, const Arrays& arrays, const Box& slab);

  /// Sends the edge on `side` to the neighbour there, which may be this partition.
  void link(Side side, HaloExchange& neighbour, bool through_host);
  /// Exchanges that edge with another rank.
  void link_far(Side side);

  bool empty() const { return interior_ == slab_; }
  /// The planes that are in no edge.
  const Box& interior() const { return interior_; }
  /// The model's stages, and then one that only the start of a run has, for its constant arrays.
  int stages() const { return static_cast<int>(stages_.size()); }

  /// All partitions must have sent a stage's halos before any receives them.
  void send(gpu::Stream& stream, std::int64_t step, int stage, gpu::Copier to_host);
  void receive(gpu::Stream& stream, std::int64_t step, int stage);

 private:
  struct Stage {
    Stage(const Case& setup, gpu::Device& device, std::vector<int> written)
        : arrays(std::move(written)), far(setup, device) {}

    std::vector<int> arrays;
    std::deque<HaloLink> outgoing;
    std::vector<HaloLink*> incoming;
    FarLinks far;
  };

  void claim_edge(Side side);
  /// The halo that starts at a plane, at even and at odd steps.
  HaloLink::Pair halo_at(int array, int plane) const;
  HaloLink::Pair edge(int array, Side side) const;
  HaloLink::Pair ghost(int array, Side side) const;

  const Case* setup_;
  gpu::Device* device_;
  const Arrays* arrays_;
  Box slab_;
  Box interior_;
  std::deque<Stage> stages_;
};

}  // namespace slipstream::engine
