#include "sim/models/flow/input/hydrostatics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

const config::Names interpretations{"actual", "reduced"};

double spread(const std::vector<double>& values) {
  return std::ranges::max(values) - std::ranges::min(values);
}

/// Outlets at different heights can be given their actual pressures, or reduced ones, which leave the
/// hydrostatic part out. By default this takes the interpretation with the smaller difference. `depths` are
/// those parts.
void read_outlet_pressures(const Problem& problem, const std::vector<Boundary*>& outlets,
                           const std::vector<double>& depths, engine::Warnings& warnings) {
  const config::Value chosen = problem.root["flow"]["outlet_pressures"];
  std::vector<double> given;
  std::vector<double> reduced;
  for (const Boundary* outlet : outlets) {
    reduced.push_back(outlet->pressure - depths[given.size()]);
    given.push_back(outlet->pressure);
  }
  const double resolution = 0.05 * length(problem.hydrostatic_gradient) * problem.grid.spacing;
  if (spread(depths) < resolution) return;
  const bool are_actual =
      chosen.exists() ? chosen.choice(interpretations) == 0 : spread(reduced) < spread(given);
  // The heights are known only to this resolution, so a smaller difference is meant to be none.
  const bool is_balanced = are_actual && spread(reduced) < resolution;
  const std::size_t highest = std::ranges::min_element(depths) - depths.begin();
  for (std::size_t number = 0; number < outlets.size() && are_actual; ++number)
    outlets[number]->hydrostatic_part = is_balanced ? given[number] - given[highest] : depths[number];
  if (chosen.exists() || is_balanced) return;

  const bool is_driven =
      std::ranges::any_of(problem.boundaries, &Boundary::moves) || problem.acceleration != Point{};
  const config::Value key = problem.root["flow"]["acceleration"];
  if (spread(given) == 0 && !is_driven) {
    warnings.push_back(
        key.message("only adds hydrostatic pressure, and drives no flow between the outlets; if it should, "
                    "set flow.outlet_pressures = \"actual\", and otherwise \"reduced\""));
  } else if (spread(given) > 0) {
    warnings.push_back(key.message(
        fmt::format("acts between outlets at different heights. Their pressures are read as {} the "
                    "hydrostatic part, so {:.4g} Pa drive the flow; set flow.outlet_pressures to \"actual\" "
                    "if they include it, or to \"reduced\" if not",
                    are_actual ? "including" : "leaving out", spread(are_actual ? reduced : given))));
  }
}

}  // namespace

void settle_pressures(Problem& problem, engine::Warnings& warnings) {
  const config::Value key = problem.root["flow"]["outlet_pressures"];
  if (key.exists()) key.choice(interpretations);
  const Point middle = geometry::bounds_of(problem.grid).middle();
  problem.hydrostatic_datum = middle;
  std::vector<Boundary*> outlets;
  for (Boundary& boundary : problem.boundaries) {
    if (boundary.kind == Boundary::outlet && boundary.sampled_area > 0) outlets.push_back(&boundary);
  }
  if (!outlets.empty() && problem.hydrostatic_gradient != Point{}) {
    std::vector<Point> centroids;
    centroids.reserve(outlets.size());
    for (const Boundary* outlet : outlets) centroids.push_back(find_centroid(problem, *outlet));
    problem.hydrostatic_datum = std::ranges::min(
        centroids, {}, [&](const Point& point) { return problem.hydrostatic_pressure(point); });
    std::vector<double> depths;
    depths.reserve(outlets.size());
    for (const Point& centroid : centroids) depths.push_back(problem.hydrostatic_pressure(centroid));
    read_outlet_pressures(problem, outlets, depths, warnings);
  }
  if (!outlets.empty()) {
    std::vector<double> levels;
    levels.reserve(outlets.size());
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
