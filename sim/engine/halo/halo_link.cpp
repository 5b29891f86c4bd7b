#include "sim/engine/halo/halo_link.hpp"

namespace slipstream::engine {

HaloLink::HaloLink(gpu::Device& sender, gpu::Device& receiver, const Pair& edge, const Pair& ghost,
                   Route route)
    : edge_(edge),
      ghost_(ghost),
      route_(route),
      relays_(receiver, route == host_relay ? gpu::Memory::pinned : gpu::Memory::device,
              route == direct ? 0 : 2 * edge[0].size()),
      sent_{gpu::Event(sender), gpu::Event(sender)} {}

gpu::Span HaloLink::relay(std::int64_t step) const {
  return relays_.span().part(step % 2 * edge_[0].size(), edge_[0].size());
}

void HaloLink::send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host) {
  stream.copy(route_ == direct ? ghost_[step % 2] : relay(step), edge_[step % 2],
              route_ == host_relay ? to_host : gpu::Copier::engine);
  stream.record(sent_[step % 2], step);
}

void HaloLink::receive(gpu::Stream& stream, std::int64_t step) {
  stream.wait(sent_[step % 2], step);
  if (route_ != direct) stream.copy(ghost_[step % 2], relay(step));
}

}  // namespace slipstream::engine
