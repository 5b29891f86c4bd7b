// A slab's share of the domain, in storage order, as its kernels read it.
#pragma once

#include "sim/models/flow/domain.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

struct LinkTables {
  LinkTables(const Problem& problem, const Domain& domain, const Box& slab);

  /// At least what these take on a device.
  static std::size_t bytes(const Problem& problem, const Domain& domain, const Box& slab);

  std::vector<BoundaryCell> cells;
  std::vector<float> fractions;
  std::vector<int> plane_starts;  ///< In `cells`, for each plane of the slab and one more.

  std::vector<ForceLink> force_links;            ///< By body, and then by plane.
  std::vector<std::uint32_t> force_link_starts;  ///< For each body, as `plane_starts`.
  std::vector<Box> force_link_ranges;            ///< For each body, what MeasureLoad has to run over.
};

/// The Mark bits of each cell of the slab and its ghost planes, with no padding. Empty with no bodies.
std::vector<std::uint8_t> mark_table(const Problem& problem, const Domain& domain, const Box& slab);

}  // namespace slipstream::flow
