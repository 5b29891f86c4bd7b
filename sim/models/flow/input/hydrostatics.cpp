#include "sim/models/flow/input/hydrostatics.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slipstream::flow {
namespace {

/// Returns the middle of the part of a boundary's region that lies on its face.
Point middle_of(const Boundary& boundary, const engine::Grid& grid) {
  geometry::Bounds bounds = geometry::bounds_of(grid);
  for (int axis = 0; axis < 3; ++axis) {
    bounds.low[axis] = std::max(bounds.low[axis], boundary.region.core.low[axis] - boundary.region.radius);
    bounds.high[axis] = std::min(bounds.high[axis], boundary.region.core.high[axis] + boundary.region.radius);
  }
  Point middle = bounds.middle();
  middle[boundary.face / 2] = (boundary.face % 2 == 0 ? bounds.low : bounds.high)[boundary.face / 2];
  return middle;
}

double spread(const std::vector<double>& values) {
  return std::ranges::max(values) - std::ranges::min(values);
}

/// Outlets at different heights can be given their actual pressures, or pressures without the hydrostatic
/// part. This takes the reading that leaves the smaller difference between them.
void read_outlet_pressures(const Problem& problem, const std::vector<Boundary*>& outlets,
                           engine::Warnings& warnings) {
  std::vector<double> depths;
  std::vector<double> given;
  std::vector<double> reduced;
  for (const Boundary* outlet : outlets) {
    depths.push_back(problem.hydrostatic_pressure(middle_of(*outlet, problem.grid)));
    given.push_back(outlet->pressure);
    reduced.push_back(given.back() - depths.back());
  }
  if (spread(depths) < 1e-6 * length(problem.hydrostatic_gradient) * problem.grid.spacing) return;
  const bool are_actual = spread(reduced) < spread(given);
  for (std::size_t number = 0; number < outlets.size() && are_actual; ++number)
    outlets[number]->hydrostatic_part = depths[number];

  const double drive = spread(are_actual ? reduced : given);
  const bool is_driven =
      std::ranges::any_of(problem.boundaries, &Boundary::moves) || problem.acceleration != Point{};
  const config::Value key = problem.root["flow"]["acceleration"];
  if (spread(given) == 0 && !is_driven) {
    warnings.push_back(
        key.message("only adds hydrostatic pressure, and drives no flow between the outlets; to drive one, "
                    "give them different pressures, or make that axis periodic"));
  } else if (drive > 0.01 * spread(depths)) {
    warnings.push_back(key.message(
        fmt::format("acts between outlets at different heights. Their pressures are read {} the hydrostatic "
                    "part, so {:.4g} Pa drive the flow; if that is not meant, leave the acceleration out",
                    are_actual ? "as including" : "as leaving out", drive)));
  }
}

}  // namespace

void settle_pressures(Problem& problem, engine::Warnings& warnings) {
  const Point middle = geometry::bounds_of(problem.grid).middle();
  problem.hydrostatic_datum = middle;
  std::vector<Boundary*> outlets;
  for (Boundary& boundary : problem.boundaries) {
    if (boundary.kind == Boundary::outlet && boundary.sampled_area > 0) outlets.push_back(&boundary);
  }
  if (!outlets.empty()) {
    const Boundary* highest = std::ranges::min(outlets, {}, [&](const Boundary* outlet) {
      return problem.hydrostatic_pressure(middle_of(*outlet, problem.grid));
    });
    problem.hydrostatic_datum = middle_of(*highest, problem.grid);
    if (problem.hydrostatic_gradient != Point{}) read_outlet_pressures(problem, outlets, warnings);
    std::vector<double> levels;
    for (const Boundary* outlet : outlets)
      levels.push_back(
          driving_pressure(*outlet, outlet->signal ? config::Evaluator(*outlet->signal, 0).at_time(0) : 1));
    problem.outlet_level = std::ranges::min(levels) + spread(levels) / 2;
  }

  const config::Value initial = problem.root["initial"]["pressure"];
  const double in_the_middle = problem.hydrostatic_pressure(middle);
  const config::Expression pressure(
      initial.or_default(initial.earlier().value_or(problem.outlet_level + in_the_middle)));
  // Under an open top, any other constant than the hydrostatic pressure would only start a sound wave.
  const bool is_under_outlet =
      std::abs(in_the_middle) > 1e-6 * length(problem.hydrostatic_gradient) * problem.grid.spacing;
  if (pressure.varies() || !is_under_outlet) problem.initial_pressure = pressure;
}

}  // namespace slipstream::flow
