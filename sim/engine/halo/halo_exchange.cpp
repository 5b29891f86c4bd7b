#include "sim/engine/halo/halo_exchange.hpp"

namespace slipstream::engine {

std::size_t relay_bytes(const Case& input) {
  std::size_t bytes = 0;
  for (const Stage& stage : input.model->stages()) {
    for (const FieldId number : stage.writes) {
      const Field& field = input.model->fields[number];
      if (field.buffering == Buffering::in_place) bytes += plane_bytes(input, field, 4 * field.ghost_width);
    }
  }
  return bytes;
}

HaloExchange::HaloExchange(const RunSetup& setup, gpu::Device& device, const BlockStorage& storage)
    : setup_(&setup), device_(&device), storage_(&storage), interior_(storage.block().cells) {
  const Model& model = setup.model();
  for (const Stage& stage : model.stages()) add_stage(stage.writes);
  std::vector<FieldId> constants;
  for (FieldId field = 0; field < std::ssize(model.fields); ++field) {
    if (model.fields[field].buffering == Buffering::constant) constants.push_back(field);
  }
  if (!constants.empty()) add_stage(constants);
}

void HaloExchange::add_stage(std::vector<FieldId> fields) {
  std::erase_if(fields, [&](FieldId field) { return setup_->model().fields[field].ghost_width == 0; });
  stages_.push_back({std::move(fields), std::make_unique<PeerTransport>(*device_), nullptr, {}});
  stages_.back().transports.push_back(stages_.back().peers.get());
}

void HaloExchange::remove_edge_from_interior(Side side) {
  const Box& slab = storage_->block().cells;
  const int width = setup_->model().max_ghost_width();
  if (side == low) interior_.low[2] = std::min(slab.low[2] + width, interior_.high[2]);
  if (side == high) interior_.high[2] = std::max(slab.high[2] - width, interior_.low[2]);
}

HaloPlanes HaloExchange::planes(FieldId field, Side side, bool is_ghost) const {
  const Box& slab = storage_->block().cells;
  const int width = setup_->model().fields[field].ghost_width;
  const int first =
      side == low ? slab.low[2] - (is_ghost ? width : 0) : slab.high[2] - (is_ghost ? 0 : width);
  return {storage_->array(field, 0).planes(first, width), storage_->array(field, 1).planes(first, width)};
}

void HaloExchange::connect(Side side, HaloExchange& neighbour, bool through_host) {
  remove_edge_from_interior(side);
  for (int stage = 0; stage < stages(); ++stage) {
    for (const FieldId field : stages_[stage].fields) {
      const bool is_in_place = setup_->model().fields[field].buffering == Buffering::in_place;
      stages_[stage].peers->connect(planes(field, side, false), *neighbour.stages_[stage].peers,
                                    neighbour.planes(field, side == low ? high : low, true),
                                    through_host  ? PeerTransport::host_relay
                                    : is_in_place ? PeerTransport::device_relay
                                                  : PeerTransport::direct);
    }
  }
}

void HaloExchange::connect_to_rank(Side side) {
  remove_edge_from_interior(side);
  const RunContext& context = setup_->context;
  for (StageHalos& stage : stages_) {
    if (!stage.ranks && !stage.fields.empty()) {
      stage.ranks = context.make_transport ? context.make_transport(*device_)
                                           : std::make_unique<MpiTransport>(*device_, *context.comm);
      stage.transports.insert(stage.transports.begin(), stage.ranks.get());
    }
    for (const FieldId field : stage.fields)
      stage.ranks->connect(side, planes(field, side, false), planes(field, side, true));
  }
}

void HaloExchange::send(gpu::Stream& stream, std::int64_t step, int stage, gpu::Copier to_host) {
  for (HaloTransport* transport : stages_[stage].transports) transport->send(stream, step, to_host);
}

void HaloExchange::receive(gpu::Stream& stream, std::int64_t step, int stage) {
  const std::vector<HaloTransport*>& transports = stages_[stage].transports;
  std::for_each(transports.rbegin(), transports.rend(),
                [&](HaloTransport* transport) { transport->receive(stream, step); });
}

}  // namespace slipstream::engine
