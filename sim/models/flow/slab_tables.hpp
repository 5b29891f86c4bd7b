// One slab's share of the link table and of the facets, as its kernels read them.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

struct SlabTables {
  SlabTables(const Domain& domain, const Box& slab);

  /// Returns about how much device memory these tables take, with the facets' values.
  static std::size_t bytes(const Domain& domain, const Box& slab, std::size_t link_bytes);

  std::vector<BoundaryCell> cells;  ///< Those that are only measured come last.
  std::vector<const TableLink*> links;
  std::vector<int> plane_starts;  ///< The first index in `cells` of each slab plane, and then the end.

  std::vector<Facet> facets;                ///< These are sorted by group, and then by plane.
  std::vector<std::uint32_t> facet_starts;  ///< Each group has a table like `plane_starts`.
  std::vector<Box> facet_ranges;            ///< The launch range of SumFacets for each group.
};

}  // namespace slipstream::flow
