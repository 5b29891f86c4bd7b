#include "sim/models/heat/regions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/geometry/voxels/staircase.hpp"
#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::heat {
namespace {

using engine::Box;
using engine::Index;

/// Warns if the cells misstate a body's volume. A fin 2.5 cells thick gets 2 or 3, and conducts accordingly.
void warn_of_staircase(const RegionMap& parts, const geometry::Body& body, std::int64_t cells,
                       engine::Warnings& warnings) {
  constexpr double tolerance = 0.05;
  if (body.defects.open_edges > 0) return;
  const engine::Grid& grid = parts.space.grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    double volume = 0;
    for (const geometry::BodyInstance& image : parts.instance)
      volume += image.body == &body ? geometry::volume_along(image, grid, axis) : 0;
    if (const double share = static_cast<double>(cells) / volume;
        volume > 0 && std::abs(share - 1) > tolerance) {
      return warnings.push_back(body.table.message(
          fmt::format("gets cells of {:.0f}% of its volume, and conducts and stores heat accordingly; use "
                      "smaller cells, or put its sides on those of the cells",
                      100 * share)));
    }
  }
}

Box enclose(const Box& box, const Index& cell) {
  Box result{cell, cell};
  for (int axis = 0; axis < 3; ++axis) {
    result.low[axis] = box.empty() ? cell[axis] : std::min(box.low[axis], cell[axis]);
    result.high[axis] = box.empty() ? cell[axis] + 1 : std::max(box.high[axis], cell[axis] + 1);
  }
  return result;
}

/// Gives a body the cells inside it that no earlier body has taken.
void claim(RegionMap& parts, const Problem& problem, const geometry::BodyInstance& image) {
  const int number = image.number + 1;
  const MaterialRegion& part = problem.parts[number];
  const Box box = image.cells(problem.grid, 0);
  const std::vector<std::uint8_t> inside = image.contains(problem.grid, box);
  gpu::for_each_cell(box, [&](const Index& cell) {
    if (inside[box.linear_index(cell)] == 0) return;
    std::uint16_t& owner = parts.owners[problem.grid.number(cell)];
    if (owner == 0) {
      owner = number;
      ++parts.cells[number];
      --parts.cells[0];
      parts.boxes[number] = enclose(parts.boxes[number], cell);
    } else if (problem.parts[owner].priority == part.priority &&
               problem.parts[owner].material != part.material) {
      image.body->table.fail(
          fmt::format("overlaps body.{}, which is of another material; give one a higher priority",
                      problem.bodies[owner - 1].name));
    }
  });
}

}  // namespace

RegionMap::RegionMap(const Problem& problem, engine::Warnings& warnings)
    : space(problem.space()), cells(problem.parts.size()), boxes(problem.parts.size()) {
  cells[0] = problem.grid.box().cells();
  boxes[0] = problem.grid.box();
  if (problem.bodies.empty()) return;
  if (problem.parts.size() > std::numeric_limits<std::uint16_t>::max())
    problem.root["body"].fail("has more than 65,534 bodies; join those of one material into a mesh");
  const geometry::Voxels voxels(problem.bodies, space);
  solid = voxels.solid();
  instance = voxels.instances();
  owners.resize(solid.size());
  // At equal priority the smaller body wins, so a heater inside a block of the same material keeps its cells.
  std::ranges::stable_sort(instance, {}, [&](const geometry::BodyInstance& image) {
    return std::pair(-problem.parts[image.number + 1].priority, voxels.solid_cells()[image.number]);
  });
  for (const geometry::BodyInstance& image : instance) claim(*this, problem, image);

  for (std::size_t number = 0; number < problem.bodies.size(); ++number) {
    const geometry::Body& body = problem.bodies[number];
    if (voxels.solid_cells()[number] == 0) geometry::refuse_misplaced(body, problem.grid, "covers no cell");
    if (cells[number + 1] == 0) body.table.fail("loses all its cells to other bodies; raise its priority");
    warn_of_staircase(*this, body, voxels.solid_cells()[number], warnings);
  }
}

}  // namespace slipstream::heat
