#include "sim/geometry/voxels/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::geometry {
namespace {

io::Solid solid_of(const Body& body) {
  const auto cross = [shape = body.shape](const Point& from, const Point& along,
                                          std::vector<io::Solid::Crossing>& found) {
    found.clear();
    for (const Crossing& crossing : shape->crossings({from, along}))
      found.push_back({crossing.at, crossing.sign > 0, crossing.normal});
  };
  const Bounds bounds = body.shape->bounds();
  return {.extent = {bounds.low, bounds.high}, .is_duct = body.is_duct, .cross = cross};
}

engine::SetupReport judge(const std::vector<Body>& bodies, const Grid& grid,
                          const std::vector<std::int64_t>& solid_cells, engine::Warnings& warnings,
                          const std::vector<bool>& is_judged) {
  constexpr double enough_cells = 8;
  engine::SetupReport report = describe(bodies, grid, solid_cells);
  std::multimap<double, const Body*> coarse;
  for (std::size_t number = 0; number < bodies.size(); ++number) {
    report.bodies[number].solid.is_opaque = true;
    if (!is_judged.empty() && !is_judged[number]) continue;
    const Body& body = bodies[number];
    if (solid_cells[number] >= grid.box().cells() && (!body.is_duct || bodies.size() == 1)) {
      refuse_misplaced(body, grid, body.is_duct ? "has no cell inside it" : "covers every cell");
    }
    const double across = report.bodies[number].cells_across;
    if (across < enough_cells - 1e-3 && solid_cells[number] > 0) coarse.emplace(across, &body);
  }
  if (!coarse.empty()) {
    const auto [across, body] = *coarse.begin();
    warnings.push_back(body->table.message(fmt::format(
        "is only {:.2g} cells across, so the flow at it is rough; a spacing of {:.3g} gives it 20{}", across,
        across * grid.spacing / 20,
        coarse.size() > 1 ? fmt::format(". In all, {} bodies have fewer than {}", coarse.size(), enough_cells)
                          : "")));
  }
  return report;
}

struct CutCount {
  std::int64_t all = 0;
  std::int64_t thin = 0;  ///< The number of cut links that run along an axis and have fluid at both ends.
  std::int64_t thick = 0;
};

std::vector<CutCount> count_cuts(std::size_t bodies, const Voxels& voxels, const Links& links) {
  std::vector<CutCount> counts(bodies);
  std::mutex mutex;
  gpu::cpu::Ranges(links.cells.size()).for_each([&](int /*range*/, std::size_t first, std::size_t last) {
    std::vector<CutCount> own(bodies);
    for (const WallCell& wall : std::span(links.cells).subspan(first, last - first)) {
      links.for_each_cut(wall, [&](int direction, const Cut& cut) {
        CutCount& count = own[voxels.instances()[cut.instance].number];
        const auto [x, y, z] = links.directions[direction];
        ++count.all;
        if (std::abs(x) + std::abs(y) + std::abs(z) > 1) return;
        const std::optional<Index> end = voxels.wrap({wall.cell[0] + x, wall.cell[1] + y, wall.cell[2] + z});
        ++(end && !voxels.is_solid(*end) ? count.thin : count.thick);
      });
    }
    const std::lock_guard lock(mutex);
    for (std::size_t body = 0; body < bodies; ++body) {
      counts[body].all += own[body].all;
      counts[body].thin += own[body].thin;
      counts[body].thick += own[body].thick;
    }
  });
  return counts;
}

}  // namespace

engine::SetupReport::Body describe(const Body& body, const Grid& grid, std::int64_t solid_cells) {
  return {.name = body.name,
          .solid_cells = solid_cells,
          .volume = static_cast<double>(solid_cells) * std::pow(grid.spacing, grid.dimensions),
          .cells_across =
              *std::min_element(body.size.begin(), body.size.begin() + grid.dimensions) / grid.spacing,
          .triangles = body.triangles,
          .open_edges = body.defects.open_edges,
          .shared_edges = body.defects.shared_edges,
          .flipped_triangles = body.defects.flipped_triangles,
          .surface = [&body] { return body.shape->preview(); },
          .solid = solid_of(body)};
}

engine::SetupReport describe(const std::vector<Body>& bodies, const Grid& grid,
                             const std::vector<std::int64_t>& solid_cells) {
  engine::SetupReport report;
  for (std::size_t number = 0; number < bodies.size(); ++number)
    report.bodies.push_back(describe(bodies[number], grid, solid_cells[number]));
  return report;
}

engine::SetupReport make_report(const std::vector<Body>& bodies, const Voxels& voxels, const Links& links,
                                engine::Warnings& warnings, const std::vector<bool>& is_judged) {
  const Grid& grid = voxels.space().grid;
  engine::SetupReport result = judge(bodies, grid, voxels.solid_cells(), warnings, is_judged);
  result.solid = voxels.solid();
  if (!bodies.empty() && std::ranges::find(result.solid, 0) == result.solid.end()) {
    refuse_misplaced(bodies.back(), grid, "and the other bodies together cover every cell");
  }
  const std::vector<CutCount> counts = count_cuts(bodies.size(), voxels, links);
  for (std::size_t number = 0; number < bodies.size(); ++number) {
    if (!is_judged.empty() && !is_judged[number]) continue;
    const Body& body = bodies[number];
    const CutCount& count = counts[number];
    const bool is_speck = std::ranges::max(body.shape->bounds().size()) < grid.spacing;
    if (voxels.solid_cells()[number] == 0 && (count.all == 0 || is_speck)) {
      refuse_misplaced(body, grid, body.is_duct ? "has every cell inside it" : "covers no cell");
    }
    if (count.thin > count.thick / 4 || voxels.solid_cells()[number] == 0) {
      warnings.push_back(
          body.table.message("is thinner than a cell in many places. It blocks the flow there, but the field "
                             "\"solid\" does not show it; smaller cells would resolve it"));
    }
  }
  return result;
}

engine::SetupReport estimate_report(const std::vector<Body>& bodies, const Space& space,
                                    engine::Warnings& warnings) {
  return judge(bodies, space.grid, estimate_solid_cells(bodies, space), warnings, {});
}

}  // namespace slipstream::geometry
