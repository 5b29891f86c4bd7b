// The tables of one slab's boundary cells and cut links, in storage order, as its kernels read them.
#pragma once

#include "sim/models/flow/domain.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

struct LinkTables {
  LinkTables(const Problem& problem, const Domain& domain, const Box& slab);

  /// Returns a lower bound on the device memory that these tables take.
  static std::size_t bytes(const Problem& problem, const Domain& domain, const Box& slab);

  std::vector<BoundaryCell> cells;
  std::vector<float> fractions;
  std::vector<int> plane_starts;  ///< The first index in `cells` of each slab plane, and then the end.

  std::vector<ForceLink> force_links;            ///< These are sorted by body, and then by plane.
  std::vector<std::uint32_t> force_link_starts;  ///< Each body has a table like `plane_starts`.
  std::vector<Box> force_link_ranges;            ///< The launch range of MeasureForce for each body.
};

/// Returns the Mark bits of the slab and its ghost planes, without padding. It is empty without bodies.
std::vector<std::uint8_t> mark_table(const Problem& problem, const Domain& domain, const Box& slab);

}  // namespace slipstream::flow
