#include "sim/engine/halo/host_transport.hpp"

namespace slipstream::engine {

void FarLinks::add(int side, const HaloLink::Pair& edge, const HaloLink::Pair& ghost) {
  const auto pin = [&] { return gpu::Buffer(*device_, gpu::Memory::pinned, edge[0].size()); };
  halos_.push_back({side, edge, ghost, pin(), pin()});
}

void FarLinks::send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host) {
  for (const Seam& seam : halos_) stream.copy(seam.outgoing.span(), seam.edge[step % 2], to_host);
  if (!empty()) stream.record(stored_, step);
}

void FarLinks::receive(gpu::Stream& stream, std::int64_t step) {
  if (empty()) return;
  stored_.synchronize(step);  // The last step's copies out of `incoming` came before that.
  std::vector<HaloMessage> messages;
  for (const Seam& seam : halos_) messages.push_back({seam.side, seam.outgoing.span(), seam.incoming.span()});
  setup_->halo_trial.carry ? setup_->halo_trial.carry(messages) : carry_between_ranks(messages);
  for (std::size_t index = 0; index < messages.size(); ++index)
    stream.copy(halos_[index].ghost[step % 2], messages[index].incoming);
}

void FarLinks::carry_between_ranks(std::span<HaloMessage> messages) const {
  io::Communicator& comm = *setup_->comm;
  std::vector<std::future<void>> transfers;
  for (const auto& [side, outgoing, incoming] : messages) {
    const int neighbour = (comm.rank() + comm.size() + 2 * side - 1) % comm.size();
    transfers.push_back(comm.receive(neighbour, io::channel::halos + 1 - side,
                                     {incoming.on_host<std::byte>(), incoming.size()}));
    transfers.push_back(
        comm.send(neighbour, io::channel::halos + side, {outgoing.on_host<std::byte>(), outgoing.size()}));
  }
  io::wait_for_all(transfers);
}

}  // namespace slipstream::engine
