#include "sim/models/flow/zones/cells.hpp"

#include <algorithm>

#include "gpu/cpu/parallel_vectors.hpp"

namespace slipstream::flow {
namespace {

/// Returns the share of a cell's width along a line that lies in a zone.
double chord_share(const geometry::BodyInstance& zone, const Point& middle, const Point& along) {
  double share = 0;
  double last = 0;
  int winding = 0;
  for (const geometry::Crossing& crossing : zone.crossings({middle, along})) {
    const double at = std::clamp(crossing.at, -0.5, 0.5);
    if (winding != 0) share += at - last;
    last = at;
    winding += crossing.sign;
  }
  return share;
}

/// Returns the share of a cell's fluid that lies in a zone. It is exact along an axis that crosses the zone's
/// surface there, and by preference along `axis`. So a thin zone has its true thickness wherever it lies.
double share_in_zone(const Surroundings& around, const geometry::BodyInstance& zone, int axis,
                     const Index& cell) {
  constexpr int lines_a_side = 4;
  const engine::Grid& grid = around.problem.grid;
  const Point centre = grid.centre(cell);
  if (!zone.comes_near(centre, 0.87 * grid.spacing)) return zone.contains(centre, grid.dimensions) ? 1 : 0;
  const auto crosses = [&](int line) {
    return std::abs(chord_share(zone, centre, grid.spacing * geometry::unit(line)) - 0.5) < 0.499;
  };
  for (int other = 0; other < grid.dimensions && !crosses(axis); ++other)
    axis = crosses(other) ? other : axis;
  const Point along = grid.spacing * geometry::unit(axis);
  const bool is_at_wall = around.cuts.find(cell) != nullptr;
  Box lines{{}, {lines_a_side, lines_a_side, grid.dimensions == 3 ? lines_a_side : 1}};
  lines.high[axis] = 1;
  double sum = 0;
  double count = 0;
  gpu::for_each_cell(lines, [&](const Index& line) {
    Point middle = centre;
    for (int across = 0; across < 3; ++across)
      middle[across] += ((line[across] + 0.5) / lines.high[across] - 0.5) * grid.spacing;
    if (is_at_wall && !around.voxels.is_fluid(middle)) return;
    sum += chord_share(zone, middle, along);
    ++count;
  });
  return count > 0 ? sum / count : chord_share(zone, centre, along);
}

void add_cells_of(const Surroundings& around, const LatticeUnits& lattice, const Zone& zone,
                  const geometry::BodyInstance& instance, std::vector<ZoneCell>& cells) {
  const Problem& problem = around.problem;
  const double dt = lattice.clock.time_step;
  const Point push = dt / lattice.units.velocity * problem.layout.to_storage(zone.push);
  const Box box = instance.cells(problem.grid, 1);
  std::vector<std::vector<ZoneCell>> rows(box.extent(1));
  gpu::cpu::parallel_for(box.extent(1), [&](int row) {
    gpu::for_each_cell(box.with_range(1, box.low[1] + row, box.low[1] + row + 1), [&](const Index& cell) {
      const double share =
          around.voxels.is_solid(cell) ? 0 : share_in_zone(around, instance, zone.axis, cell);
      const auto part = [&](double whole) { return static_cast<float>(share * whole); };
      if (share > 1e-6)
        rows[row].push_back({problem.layout.to_storage(cell),
                             {{part(push[0]), part(push[1]), part(push[2])},
                              part(zone.linear * dt),
                              part(zone.quadratic * problem.grid.spacing)}});
    });
  });
  for (const std::vector<ZoneCell>& row : rows) cells.insert(cells.end(), row.begin(), row.end());
}

/// Returns a slab's cells, with those of its ghost planes under the indices that it has for them.
std::vector<ZoneCell> share_of_slab(std::span<const ZoneCell> cells, const Problem& problem,
                                    const Box& slab) {
  std::vector<ZoneCell> share;
  for (int z = slab.low[2] - 1; z <= slab.high[2] && !cells.empty(); ++z) {
    const auto plane_of = [](const ZoneCell& entry) { return entry.cell[2]; };
    const int plane = problem.wrap_plane(z).value_or(-1);
    for (auto entry = std::ranges::lower_bound(cells, plane, {}, plane_of);
         entry != cells.end() && entry->cell[2] == plane; ++entry)
      share.emplace_back(*entry).cell[2] = z;
  }
  return share;
}

Box bounds_of_cells(std::span<const ZoneCell> cells) {
  Box box = cells.empty() ? Box{} : Box{cells.front().cell, cells.front().cell};
  for (const ZoneCell& entry : cells) {
    for (int axis = 0; axis < 3; ++axis)
      box = box.with_range(axis, std::min(box.low[axis], entry.cell[axis]),
                           std::max(box.high[axis], entry.cell[axis] + 1));
  }
  return box;
}

}  // namespace

std::vector<ZoneCell> find_zone_cells(const Surroundings& around, const LatticeUnits& lattice) {
  const Problem& problem = around.problem;
  std::vector<ZoneCell> all;
  for (const Zone& zone : problem.zones) {
    const std::size_t known = all.size();
    const std::vector alone{zone.body};
    for (const geometry::BodyInstance& instance : geometry::place(alone, problem.whole().space()))
      add_cells_of(around, lattice, zone, instance, all);
    if (all.size() == known && problem.subgrid().level == 0)
      geometry::refuse_misplaced(zone.body, problem.grid, "holds no fluid");
  }
  gpu::cpu::stable_sort(all, [box = Box{{}, problem.layout.size}](const ZoneCell& entry) {
    return box.linear_index(entry.cell);
  });
  std::vector<ZoneCell> cells;
  for (const ZoneCell& entry : all) {
    if (cells.empty() || cells.back().cell != entry.cell) cells.push_back({entry.cell});
    ZoneForce& sum = cells.back().force;
    for (int axis = 0; axis < 3; ++axis) sum.push[axis] += entry.force.push[axis];
    sum.linear += entry.force.linear;
    sum.quadratic += entry.force.quadratic;
  }
  return cells;
}

double share_in_zones(const Surroundings& around, const Index& cell) {
  double sum = 0;
  const geometry::Space space = around.problem.whole().space();
  for (const Zone& zone : around.problem.zones) {
    const Box near = geometry::BodyInstance{&zone.body}.cells(around.problem.grid, 1);
    bool is_near = true;
    for (int axis = 0; axis < 3; ++axis)
      is_near =
          is_near && (space.periodic[axis] || (cell[axis] >= near.low[axis] && cell[axis] < near.high[axis]));
    if (!is_near) continue;
    const std::vector alone{zone.body};
    for (const geometry::BodyInstance& instance : geometry::place(alone, space))
      sum += share_in_zone(around, instance, zone.axis, cell);
  }
  return sum > 1e-3 ? sum : 0;
}

ZoneView upload_zones(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab,
                      gpu::Tables& tables) {
  const std::vector<ZoneCell> share = share_of_slab(cells, problem, slab);
  if (share.empty()) return {};
  const Box box = bounds_of_cells(share);
  std::vector<std::uint32_t> entries(box.cells());
  std::vector<ZoneForce> forces(1);
  for (const ZoneCell& entry : share) {
    entries[box.linear_index(entry.cell)] = static_cast<std::uint32_t>(forces.size());
    forces.push_back(entry.force);
  }
  return {box, tables.upload(entries), tables.upload(forces)};
}

std::size_t zone_bytes(std::span<const ZoneCell> cells, const Problem& problem, const Box& slab) {
  const std::vector<ZoneCell> share = share_of_slab(cells, problem, slab);
  return share.size() * sizeof(ZoneForce) + bounds_of_cells(share).cells() * sizeof(std::uint32_t);
}

}  // namespace slipstream::flow
