#include "sim/geometry/voxels/voxels.hpp"

#include <algorithm>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::geometry {
namespace {

void count_outside_of_ducts(const std::vector<Body>& bodies, const Grid& grid,
                            std::vector<std::int64_t>& counts) {
  for (std::size_t number = 0; number < bodies.size(); ++number) {
    if (bodies[number].is_duct)
      counts[number] = std::max<std::int64_t>(grid.box().cells() - counts[number], 0);
  }
}

/// Returns 1 for each solid cell and 0 for the others. Adds the number of cells inside each body to `counts`.
std::vector<std::uint8_t> fill(const std::vector<Body>& bodies, const std::vector<BodyInstance>& instance,
                               const Grid& grid, std::vector<std::int64_t>& counts) {
  if (bodies.empty()) return {};
  std::vector<std::uint8_t> solid(grid.box().cells(), std::ranges::any_of(bodies, &Body::is_duct) ? 1 : 0);
  for (const bool ducts : {true, false}) {
    for (const BodyInstance& body : instance) {
      if (body.body->is_duct != ducts) continue;
      const Box box = body.cells(grid, 0);
      const std::vector<std::uint8_t> inside = body.contains(grid, box);
      counts[body.number] += std::ranges::count(inside, 1);
      gpu::cpu::for_each_share(box, [&](const Box& share) {
        gpu::for_each_cell(share, [&](const Index& cell) {
          if (inside[box.linear_index(cell)] != 0) solid[grid.number(cell)] = ducts ? 0 : 1;
        });
      });
    }
  }
  return solid;
}

}  // namespace

Voxels::Voxels(const std::vector<Body>& bodies, const Space& space)
    : space_(space),
      instances_(place(bodies, space)),
      solid_cells_(bodies.size()),
      solid_(fill(bodies, instances_, space.grid, solid_cells_)) {
  count_outside_of_ducts(bodies, space.grid, solid_cells_);
}

bool Voxels::is_fluid(const Point& point) const {
  bool has_ducts = false;
  bool is_in_duct = false;
  for (const BodyInstance& body : instances_) {
    has_ducts = has_ducts || body.body->is_duct;
    if (!body.contains(point, space_.grid.dimensions)) continue;
    if (!body.body->is_duct) return false;
    is_in_duct = true;
  }
  return is_in_duct || !has_ducts;
}

std::vector<std::uint8_t> sample_solid(const std::vector<Body>& bodies, const Space& space,
                                       const Grid& samples) {
  std::vector<std::int64_t> counts(bodies.size());
  return fill(bodies, place(bodies, space), samples, counts);
}

std::vector<std::int64_t> estimate_solid_cells(const std::vector<Body>& bodies, const Space& space) {
  constexpr double max_samples = 1 << 25;
  const Grid& grid = space.grid;
  std::vector<std::int64_t> counts(bodies.size());
  for (const BodyInstance& body : place(bodies, space)) {
    const Box box = body.cells(grid, 0);
    if (box.empty()) continue;
    const double stride =
        std::max(1.0, std::pow(static_cast<double>(box.cells()) / max_samples, 1.0 / grid.dimensions));
    Grid samples = grid;
    samples.spacing *= stride;
    double cells_a_sample = 1;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      samples.cells[axis] = std::max(1, static_cast<int>(box.extent(axis) / stride));
      cells_a_sample *= std::min<double>(stride, box.extent(axis));
      samples.origin[axis] +=
          (box.low[axis] + (box.extent(axis) - samples.cells[axis] * stride) / 2) * grid.spacing;
    }
    const auto inside = static_cast<double>(std::ranges::count(body.contains(samples, samples.box()), 1));
    counts[body.number] += std::llround(inside * cells_a_sample);
  }
  count_outside_of_ducts(bodies, grid, counts);
  return counts;
}

}  // namespace slipstream::geometry
