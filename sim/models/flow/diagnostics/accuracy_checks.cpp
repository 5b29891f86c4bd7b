#include "sim/models/flow/diagnostics/accuracy_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/models/flow/input/compressibility.hpp"

namespace slipstream::flow {
namespace {

using Finding = engine::AccuracyCheck::Finding;

Finding check_speed(const Flow& flow, const BoxSums& sums) {
  const double speed = max_speed(sums);
  if (!(speed > lattice_speed::accurate * flow.lattice.units.velocity)) return {};
  return {fmt::format("the flow had reached {:.3g} m/s, too fast for this step to be accurate; {}", speed,
                      flow.has_contact ? "a shorter step will not help while a moving wall touches a body"
                                       : shorter_step(flow.problem, speed))};
}

Finding check_density(const Flow& flow, const BoxSums& sums) {
  const double range = sums.max_mass - sums.min_mass;
  if (!(range > 3 * usual_density_range) || flow.has_contact || flow.problem.is_creeping) return {};
  return {
      fmt::format(
          "the lattice's density varied by {:.0f}% over the box, so the fluid was being compressed; {}",
          100 * range, shorter_step_by(flow.problem, flow.lattice, std::sqrt(range / usual_density_range))),
      range};
}

Finding check_balance(const Flow& flow, const Reductions& reductions, const engine::Totals& totals) {
  constexpr double tolerance = 0.02;
  const Problem& problem = flow.problem;
  // Sound must first carry the news of the start through the box.
  if (static_cast<double>(totals.step) * lattice_speed::sound < 3 * std::ranges::max(problem.grid.cells))
    return {};
  const FacetNumbers numbers(problem);
  double net = 0;
  double gross = 0;
  double smallest = geometry::endless;
  for (const auto& [group, sums] : reductions.flows) {
    if (group >= numbers.first_section || !flow.overview.groups[group].has_facets) continue;
    net += totals[sums].flow;
    gross += std::abs(totals[sums].flow) / 2;
    smallest = std::min(smallest, flow.overview.groups[group].wetted_area);
  }
  // A flow that swings through zero is judged by its peak.
  const Units& units = flow.lattice.units;
  const double peak = flow.lattice.inflow > 0 ? flow.lattice.inflow / units.flow_rate(problem.grid.dimensions)
                                              : smallest * flow.lattice.given_speed / units.velocity / 2;
  const double share = std::abs(net) / std::max(gross, peak);
  if (!(share > tolerance)) return {};
  return {fmt::format("inflow and outflow differed by {:.2g}%, so the fluid was being compressed; if the "
                      "flow has not settled yet, let it run longer, and otherwise {}",
                      100 * share, shorter_step_by(problem, flow.lattice, std::sqrt(4 * share / tolerance))),
          share};
}

/// A symmetric wake can stay steady for very long where any real one would shed vortices.
Finding check_wake(const Flow& flow, std::size_t body, const BoxSums& box, const BodySums& sums,
                   std::int64_t step) {
  const Problem& problem = flow.problem;
  const Point stream = 1 / flow.overview.fluid_cells * box.velocity;
  const double speed = length(stream);
  if (problem.bodies[body].is_duct || !flow.overview.loads[body].is_surrounded ||
      !(speed > 0.1 * flow.lattice.given_speed))
    return {};
  const Point along = 1 / speed * stream;
  const double drag = dot(sums.force, along);
  const bool is_bluff = dot(sums.friction, along) < 0.5 * drag;
  if (!(drag > 0) || !is_bluff || length(sums.force - drag * along) > 1e-3 * drag) return {};

  const Point size = problem.bodies[body].shape->bounds().size();
  const Point room = geometry::bounds_of(problem.grid).size();
  double width = geometry::endless;
  double blockage = 0;
  bool is_plane = problem.grid.dimensions == 2;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (std::abs(along[axis]) > 0.7) continue;
    is_plane = is_plane || size[axis] >= room[axis];
    if (size[axis] < width) blockage = size[axis] / room[axis];
    width = std::min(width, size[axis]);
  }
  // These are the Reynolds numbers at which a cylinder and a sphere start to shed. Nearby walls delay that.
  const double critical = (is_plane ? 47 : 270) * (1 + 3 * blockage * blockage);
  const double reynolds = speed * width / problem.viscosity;
  if (reynolds < 1.1 * critical || speed * flow.lattice.clock.stamp(step).time < 10 * width) return {};
  return {
      fmt::format("the wake of {} was still symmetric at a Reynolds number of {:.3g}, where a real one sheds "
                  "vortices and has more drag; a symmetric case needs a disturbance, such as moving the body "
                  "by a tenth of a cell or adding a sideways part to initial.velocity, and no time.steady",
                  problem.bodies[body].table.key(), reynolds)};
}

}  // namespace

void add_accuracy_checks(engine::Model& model, const Flow& flow, const Reductions& reductions) {
  const auto add = [&](const char* name, double from_share, auto look) {
    model.accuracy_checks.push_back({name, from_share, look});
  };
  add("speed", 0,
      [&flow, box = reductions.box](const engine::Totals& totals) { return check_speed(flow, totals[box]); });
  add("density", 0.5, [&flow, box = reductions.box](const engine::Totals& totals) {
    return check_density(flow, totals[box]);
  });
  add("balance", 0.5,
      [&flow, reductions](const engine::Totals& totals) { return check_balance(flow, reductions, totals); });
  add("wake", 1, [&flow, reductions](const engine::Totals& totals) {
    Finding finding;
    for (std::size_t body = 0; body < reductions.bodies.size() && finding.text.empty(); ++body)
      finding = check_wake(flow, body, totals[reductions.box], reductions.of_body(body, totals), totals.step);
    return finding;
  });
}

std::string explain_divergence(const Flow& flow) {
  return fmt::format(
      "the speed there passed {:.3g} m/s, more than the step can carry. If the flow is really faster than "
      "{:.3g} m/s, raise flow.speed or shorten time.step; if not, it needs a finer grid, {}or a higher "
      "viscosity",
      lattice_speed::sound * flow.lattice.units.velocity,
      lattice_speed::accurate * flow.lattice.units.velocity,
      flow.problem.smagorinsky == 0 ? "flow.smagorinsky = 0.17, " : "a sponge at any outlet, ");
}

}  // namespace slipstream::flow
