// The seams at which a partition meets other ranks. Its own thread carries their halos, while its device
// works on the interior.
#pragma once

#include <deque>

#include "sim/engine/case/case.hpp"
#include "sim/engine/halo/halo_link.hpp"

namespace slipstream::engine {

class FarLinks {
 public:
  FarLinks(const Case& setup, gpu::Device& device) : setup_(&setup), device_(&device), stored_(device) {}

  void add(int side, const HaloLink::Pair& edge, const HaloLink::Pair& ghost);
  bool empty() const { return halos_.empty(); }

  /// Queues copies of the edges into pinned memory.
  void send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host);
  /// Blocks until those are done and the neighbours' have come. Work queued next on the same stream sees
  /// them.
  void receive(gpu::Stream& stream, std::int64_t step);

 private:
  struct Seam {
    int side;
    HaloLink::Pair edge;
    HaloLink::Pair ghost;
    gpu::Buffer outgoing;
    gpu::Buffer incoming;
  };

  void carry_between_ranks(std::span<HaloMessage> messages) const;

  const Case* setup_;
  gpu::Device* device_;
  gpu::Event stored_;
  std::deque<Seam> halos_;
};

}  // namespace slipstream::engine
