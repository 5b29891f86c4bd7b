// Finds the fluid cells that lie in zones, and the share of each that does.
#pragma once

#include "gpu/tables.hpp"
#include "sim/models/flow/boundary/surroundings.hpp"
#include "sim/models/flow/input/lattice_units.hpp"
#include "sim/models/flow/zones/force.hpp"

namespace slipstream::flow {

struct ZoneCell {
  Index cell{};  ///< It is on the storage axes.
  ZoneForce force{};
};

/// Returns them in storage order. Throws InputError for a zone of level 0 that holds no fluid.
std::vector<ZoneCell> find_zone_cells(const Surroundings& around, const LatticeUnits& lattice);

/// Uploads the share of a slab, with one ghost plane at each end.
ZoneView upload_zones(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab,
                      gpu::Tables& tables);
/// Returns about how much device memory that takes.
std::size_t zone_bytes(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab);

}  // namespace slipstream::flow
