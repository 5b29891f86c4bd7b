#include "sim/engine/halo/halo_exchange.hpp"

namespace slipstream::engine {

std::size_t relay_bytes(const Case& setup) {
  const ModelTraits& traits = setup.traits();
  std::size_t bytes = 0;
  for (const std::vector<int>& written : traits.stages) {
    for (const int number : written) {
      const StateArray& array = traits.arrays[number];
      if (array.kind == StateArray::in_place) bytes += plane_bytes(setup, array, 4 * traits.halo);
    }
  }
  return bytes;
}

HaloExchange::HaloExchange(const Case& setup, gpu::Device& device, const Arrays& arrays, const Box& slab)
    : setup_(&setup), device_(&device), arrays_(&arrays), slab_(slab), interior_(slab) {
  const ModelTraits& traits = setup.traits();
  for (const std::vector<int>& written : traits.stages) stages_.emplace_back(setup, device, written);
  std::vector<int> constants;
  for (int array = 0; array < std::ssize(traits.arrays); ++array) {
    if (traits.arrays[array].kind == StateArray::constant) constants.push_back(array);
  }
  if (!constants.empty()) stages_.emplace_back(setup, device, constants);
}

void HaloExchange::claim_edge(Side side) {
  const int halo = setup_->traits().halo;
  if (side == low) interior_.low[2] = std::min(slab_.low[2] + halo, interior_.high[2]);
  if (side == high) interior_.high[2] = std::max(slab_.high[2] - halo, interior_.low[2]);
}

HaloLink::Pair HaloExchange::halo_at(int array, int plane) const {
  const auto bytes = [&](int planes) { return plane_bytes(*setup_, setup_->traits().arrays[array], planes); };
  const auto part = [&](const State& state) {
    return state.memory.part(bytes(plane - state.first_plane), bytes(setup_->traits().halo));
  };
  return {part(arrays_->state(0, array)), part(arrays_->state(1, array))};
}

HaloLink::Pair HaloExchange::edge(int array, Side side) const {
  return halo_at(array, side == low ? slab_.low[2] : slab_.high[2] - setup_->traits().halo);
}

HaloLink::Pair HaloExchange::ghost(int array, Side side) const {
  return halo_at(array, side == low ? slab_.low[2] - setup_->traits().halo : slab_.high[2]);
}

void HaloExchange::link(Side side, HaloExchange& neighbour, bool through_host) {
  claim_edge(side);
  for (int number = 0; number < stages(); ++number) {
    Stage& stage = stages_[number];
    for (const int array : stage.arrays) {
      const bool is_in_place = setup_->traits().arrays[array].kind == StateArray::in_place;
      neighbour.stages_[number].incoming.push_back(&stage.outgoing.emplace_back(
          *device_, *neighbour.device_, edge(array, side), neighbour.ghost(array, side == low ? high : low),
          through_host  ? HaloLink::host_relay
          : is_in_place ? HaloLink::device_relay
                        : HaloLink::direct));
    }
  }
}

void HaloExchange::link_far(Side side) {
  claim_edge(side);
  for (Stage& stage : stages_) {
    for (const int array : stage.arrays) stage.far.add(side, edge(array, side), ghost(array, side));
  }
}

void HaloExchange::send(gpu::Stream& stream, std::int64_t step, int stage, gpu::Copier to_host) {
  stages_[stage].far.send(stream, step, to_host);
  for (HaloLink& link : stages_[stage].outgoing) link.send(stream, step, to_host);
}

void HaloExchange::receive(gpu::Stream& stream, std::int64_t step, int stage) {
  for (HaloLink* link : stages_[stage].incoming) link->receive(stream, step);
  stages_[stage].far.receive(stream, step);
}

}  // namespace slipstream::engine
