#include "sim/engine/halo_link.hpp"

namespace slipstream::engine {

HaloLink::HaloLink(gpu::Device& sender, const Pair& edge, const Pair& ghost, bool direct)
    : edge_(edge),
      ghost_(ghost),
      direct_(direct),
      relays_(sender, gpu::Memory::pinned, direct ? 0 : 2 * edge[0].size()),
      sent_{gpu::Event(sender), gpu::Event(sender)} {}

gpu::Span HaloLink::relay(std::int64_t step) const {
  return relays_.span().part(step % 2 * edge_[0].size(), edge_[0].size());
}

void HaloLink::send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host) {
  if (direct_) {
    stream.copy(ghost_[step % 2], edge_[step % 2]);
  } else {
    stream.copy(relay(step), edge_[step % 2], to_host);
  }
  stream.record(sent_[step % 2], step);
}

void HaloLink::receive(gpu::Stream& stream, std::int64_t step) {
  stream.wait(sent_[step % 2], step);
  if (!direct_) stream.copy(ghost_[step % 2], relay(step));
}

}  // namespace slipstream::engine
