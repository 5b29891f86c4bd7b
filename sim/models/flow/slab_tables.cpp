#include "sim/models/flow/slab_tables.hpp"

#include <algorithm>
#include <bit>

#include "gpu/cpu/parallel.hpp"
#include "sim/models/flow/host_tables.hpp"

namespace slipstream::flow {
namespace {

std::vector<const geometry::WallCell*> cells_in(const Problem& problem, const Domain& domain,
                                                const Box& slab) {
  std::vector<const geometry::WallCell*> cells;
  const Box box = problem.layout.to_grid(slab);
  for (const geometry::WallCell& wall : domain.links.cells) {
    if (box.contains(wall.cell)) cells.push_back(&wall);
  }
  return cells;
}

}  // namespace

LinkTables::LinkTables(const Problem& problem, const Domain& domain, const Box& slab) {
  const engine::Layout& layout = problem.layout;
  std::vector<const geometry::WallCell*> walls = cells_in(problem, domain, slab);
  std::ranges::sort(walls, {}, [&](const geometry::WallCell* wall) {
    return slab.linear_index(layout.to_storage(wall->cell));
  });

  std::vector<std::vector<ForceLink>> by_body(problem.bodies.size());
  for (const geometry::WallCell* wall : walls) {
    const auto number = static_cast<std::uint32_t>(cells.size());
    const Index cell = layout.to_storage(wall->cell);
    cells.push_back({cell, wall->cut, static_cast<std::uint32_t>(fractions.size())});
    const unsigned bounced = walls_beside(problem, cell);
    domain.links.for_each_cut(*wall, [&](int direction, const geometry::Cut& cut) {
      const int opposite = neighbours - 1 - direction;
      // For q < 1/2, the interpolation needs the next fluid cell. A one-cell gap has none, so q becomes 1/2.
      const bool is_gap =
          (wall->cut >> opposite & 1) != 0 || (entry_faces(neighbour(opposite)) & bounced) != 0;
      fractions.push_back(is_gap ? 0.5F : cut.fraction);

      std::vector<ForceLink>& own = by_body[domain.voxels.instance()[cut.instance].number];
      const std::array<float, 3> arm =
          domain.arm(problem, wall->cell, domain.links.directions[direction], cut);
      if (own.empty() || own.back().cell != number || own.back().arm != arm) own.push_back({number, 0, arm});
      own.back().links |= 1U << direction;
    });
  }

  for (int z = slab.low[2]; z <= slab.high[2]; ++z) {
    plane_starts.push_back(static_cast<int>(
        std::ranges::lower_bound(cells, z, {}, [](const BoundaryCell& linked) { return linked.cell[2]; }) -
        cells.begin()));
  }
  for (const std::vector<ForceLink>& own : by_body) {
    int max = 0;
    for (std::size_t plane = 0; plane < plane_starts.size(); ++plane) {
      const auto first = std::ranges::lower_bound(own, static_cast<std::uint32_t>(plane_starts[plane]), {},
                                                  &ForceLink::cell);
      const auto start = static_cast<std::uint32_t>(force_links.size() + (first - own.begin()));
      if (plane > 0) max = std::max(max, static_cast<int>(start - force_link_starts.back()));
      force_link_starts.push_back(start);
    }
    force_link_ranges.push_back(own.empty() ? Box{}
                                            : Box{{0, 0, cells[own.front().cell].cell[2]},
                                                  {max, 1, cells[own.back().cell].cell[2] + 1}});
    force_links.insert(force_links.end(), own.begin(), own.end());
  }
}

std::size_t LinkTables::bytes(const Problem& problem, const Domain& domain, const Box& slab) {
  std::size_t total = 0;
  for (const geometry::WallCell* wall : cells_in(problem, domain, slab)) {
    total += sizeof(BoundaryCell) + sizeof(ForceLink) + sizeof(float) * std::popcount(wall->cut);
  }
  return total;
}

std::vector<std::uint8_t> mark_table(const Problem& problem, const Domain& domain, const Box& slab) {
  if (problem.bodies.empty()) return {};
  const Box box = slab.with_range(2, slab.low[2] - 1, slab.high[2] + 1);
  std::vector<std::uint8_t> table(box.cells());
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    gpu::for_each_cell(share, [&](const Index& stored) {
      const std::optional<Index> cell = domain.voxels.wrap(problem.layout.to_grid(stored));
      table[box.linear_index(stored)] = cell && domain.voxels.is_solid(*cell) ? is_solid_cell : 0;
    });
  });
  for (const geometry::WallCell* wall : cells_in(problem, domain, slab))
    table[box.linear_index(problem.layout.to_storage(wall->cell))] |= is_boundary_cell;
  return table;
}

}  // namespace slipstream::flow
