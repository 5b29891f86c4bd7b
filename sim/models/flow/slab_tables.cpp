#include "sim/models/flow/slab_tables.hpp"

#include <algorithm>

#include "gpu/cpu/parallel_vectors.hpp"

namespace slipstream::flow {

SlabTables::SlabTables(const Domain& domain, const Box& slab, int margin)
    : boundary{.planes = {slab.low[2] - margin}}, table_(&domain.table) {
  const LinkTable& table = domain.table;
  gpu::cpu::reserve_touched(boundary.cells, table.stepped_in(slab).size() * 9 / 8);
  std::size_t facet_count = 0;
  for (const FacetGroup& group : domain.facets)
    facet_count += group.plane_starts[slab.high[2]] - group.plane_starts[slab.low[2]];
  gpu::cpu::reserve_touched(facets, facet_count);
  const auto add_cell = [&](const TableCell& entry) {
    boundary.cells.emplace_back(entry).first = link_count_;
    link_count_ += entry.end - entry.first;
    originals_.push_back(&entry);
    return static_cast<std::uint32_t>(boundary.cells.size() - 1);
  };
  for (int z = slab.low[2] - margin; z < slab.high[2] + margin; ++z) {
    if (const std::optional<int> plane = domain.around.problem.wrap_plane(z)) {
      for (const TableCell& entry : table.stepped_in(slab.with_range(2, *plane, *plane + 1)))
        boundary.cells[add_cell(entry)].cell[2] = z;
    }
    boundary.end_plane();
  }
  const std::size_t skipped = table.lower_bound(slab.low) - boundary.planes.starts[margin];

  for (const FacetGroup& group : domain.facets) {
    Box range{{0, 0, slab.high[2]}, {0, 1, slab.low[2]}};
    for (int z = slab.low[2]; z < slab.high[2]; ++z) {
      facet_starts.push_back(static_cast<std::uint32_t>(facets.size()));
      const int count = group.plane_starts[z + 1] - group.plane_starts[z];
      if (count > 0) range = {{0, 0, std::min(range.low[2], z)}, {std::max(range.high[0], count), 1, z + 1}};
      for (Facet facet : std::span(group.facets).subspan(group.plane_starts[z], count)) {
        facet.cell = facet.cell < table.stepped ? static_cast<std::uint32_t>(facet.cell - skipped)
                                                : add_cell(table.cells[facet.cell]);
        facets.push_back(facet);
      }
    }
    facet_starts.push_back(static_cast<std::uint32_t>(facets.size()));
    facet_ranges.push_back(range);
  }
}

template <class Real>
std::vector<Link<Real>> SlabTables::links() const {
  auto all = gpu::cpu::long_vector<Link<Real>>(link_count_);
  gpu::cpu::Ranges(originals_.size()).for_each([&](int /*range*/, std::size_t first, std::size_t end) {
    for (std::size_t cell = first; cell < end; ++cell) {
      std::size_t next = boundary.cells[cell].first;
      for (const TableLink& link : table_->links_of(*originals_[cell])) {
        all[next++] = {static_cast<Real>(link.wall_momentum + link.spin),
                       link.fraction,
                       link.patch,
                       link.port,
                       link.rule,
                       link.mirrored,
                       link.continues};
      }
    }
  });
  return all;
}

template std::vector<Link<float>> SlabTables::links() const;
template std::vector<Link<double>> SlabTables::links() const;

std::size_t SlabTables::bytes(const Domain& domain, const Box& slab, std::size_t link_bytes) {
  const std::size_t cell_bytes = sizeof(BoundaryCell) + (domain.walls.empty() ? 0 : sizeof(NearWall)) +
                                 (domain.inlets.empty() ? 0 : sizeof(InletCell));
  std::size_t total = 0;
  for (const TableCell& entry : domain.table.stepped_in(slab))
    total += cell_bytes + link_bytes * (entry.end - entry.first);
  for (const FacetGroup& group : domain.facets)
    total += (sizeof(Facet) + sizeof(FacetValues)) *
             (group.plane_starts[slab.high[2]] - group.plane_starts[slab.low[2]]);
  return total;
}

EntryFinder::EntryFinder(const Domain& domain, const engine::Block& block)
    : table_(&domain.table), planes_{block.cells.low[2] + 1 - block.ghost_depth} {
  for (int z = planes_.first_plane; z < block.cells.high[2] + block.ghost_depth - 1; ++z) {
    const std::optional<int> plane = domain.around.problem.wrap_plane(z);
    const std::size_t count =
        plane ? table_->stepped_in(block.cells.with_range(2, *plane, *plane + 1)).size() : 0;
    planes_.starts.push_back(planes_.count() + static_cast<int>(count));
  }
}

}  // namespace slipstream::flow
