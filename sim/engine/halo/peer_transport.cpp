#include "sim/engine/halo/peer_transport.hpp"

namespace slipstream::engine {

void PeerTransport::connect(const HaloPlanes& edge, PeerTransport& receiver, const HaloPlanes& ghost,
                            Route route) {
  receiver.incoming_.push_back(&outgoing_.emplace_back(*device_, *receiver.device_, edge, ghost, route));
}

void PeerTransport::send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host) {
  for (Link& link : outgoing_) {
    stream.copy(link.route == direct ? link.ghost[step % 2] : link.relay(step), link.edge[step % 2],
                link.route == host_relay ? to_host : gpu::Copier::engine);
    stream.record(link.sent[step % 2], step);
  }
}

void PeerTransport::receive(gpu::Stream& stream, std::int64_t step) {
  for (Link* link : incoming_) {
    stream.wait(link->sent[step % 2], step);
    if (link->route != direct) stream.copy(link->ghost[step % 2], link->relay(step));
  }
}

}  // namespace slipstream::engine
