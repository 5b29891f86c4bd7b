#include "sim/engine/far_links.hpp"

namespace slipstream::engine {

void FarLinks::add(int side, const HaloLink::Pair& edge, const HaloLink::Pair& ghost) {
  const auto pin = [&] { return gpu::Buffer(*device_, gpu::Memory::pinned, edge[0].size()); };
  seams_.push_back({side, edge, ghost, pin(), pin()});
}

void FarLinks::send(gpu::Stream& stream, std::int64_t step, gpu::Copier to_host) {
  for (const Seam& seam : seams_) stream.copy(seam.outgoing.span(), seam.edge[step % 2], to_host);
  if (!empty()) stream.record(stored_, step);
}

void FarLinks::receive(gpu::Stream& stream, std::int64_t step) {
  if (empty()) return;
  stored_.synchronize(step);  // The last step's copies out of `incoming` came before that.
  std::vector<Parcel> parcels;
  for (const Seam& seam : seams_) parcels.push_back({seam.side, seam.outgoing.span(), seam.incoming.span()});
  setup_->halo_trial.carry ? setup_->halo_trial.carry(parcels) : carry_between_ranks(parcels);
  for (std::size_t index = 0; index < parcels.size(); ++index)
    stream.copy(seams_[index].ghost[step % 2], parcels[index].incoming);
}

void FarLinks::carry_between_ranks(std::span<Parcel> parcels) const {
  io::Team& team = *setup_->team;
  std::vector<std::future<void>> messages;
  for (const auto& [side, outgoing, incoming] : parcels) {
    const int neighbour = (team.rank() + team.size() + 2 * side - 1) % team.size();
    messages.push_back(team.receive(neighbour, io::channel::halos + 1 - side,
                                    {incoming.on_host<std::byte>(), incoming.size()}));
    messages.push_back(
        team.send(neighbour, io::channel::halos + side, {outgoing.on_host<std::byte>(), outgoing.size()}));
  }
  io::wait_for_all(messages);
}

}  // namespace slipstream::engine
