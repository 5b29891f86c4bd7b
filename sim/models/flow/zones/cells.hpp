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

/// Returns the sum over the zones of the share of a cell that lies in them. The index is on the grid's axes.
double share_in_zones(const Surroundings& around, const Index& cell);

/// Uploads the share of a slab, with one ghost plane at each end.
ZoneView upload_zones(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab,
                      gpu::Tables& tables);
/// Returns about how much device memory that takes.
std::size_t zone_bytes(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab);

}  // namespace slipstream::flow
