// Carries one partition's edge planes into a neighbour's ghost planes, in one direction.
#pragma once

#include <array>

#include "gpu/stream.hpp"

namespace slipstream::engine {

/// Everything in it alternates by the step's parity, as the state does, so a sender may run a step ahead.
class HaloLink {
 public:
  using Pair = std::array<gpu::Span, 2>;

  /// A relay takes the halo until the receiver is ready for it. That is needed where peer copies do not work,
  /// or where both parities have the same ghost planes.
  enum Route { direct, device_relay, host_relay };

  HaloLink(gpu::Device& sender, gpu::Device& receiver, const Pair& edge, const Pair& ghost, Route route);

  /// Called by the sender's thread before the step's barrier.
  void send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host);
  /// Called by the receiver's thread after it. Work queued next on `stream` sees the ghost planes.
  void receive(gpu::Stream& stream, std::int64_t step);

 private:
  gpu::Span relay(std::int64_t step) const;

  Pair edge_;
  Pair ghost_;
  Route route_;
  gpu::Buffer relays_;
  std::array<gpu::Event, 2> sent_;
};

}  // namespace slipstream::engine
