#include "sim/models/flow/diagnostics/columns.hpp"

#include <fmt/format.h>

namespace slipstream::flow {
namespace {

using engine::Totals;

/// Adds the columns NAME_x, NAME_y and NAME_z. `component(totals, axis)` gives their values.
template <class Component>
void add_vector_columns(engine::Model& model, const std::string& name, const Component& component) {
  for (int axis = 0; axis < 3; ++axis) {
    model.columns.push_back({name + '_' + engine::axis_names[axis],
                             [component, axis](const Totals& totals) { return component(totals, axis); }});
  }
}

/// The result is not finite if the speed of any cell is not finite.
double max_speed(const VelocitySums& sums) {
  return std::sqrt(std::isfinite(sums.speed_squared) ? sums.max_speed_squared : sums.speed_squared);
}

}  // namespace

void add_box_columns(engine::Model& model, const Flow& flow, engine::Reduction<VelocitySums> sums) {
  const auto cells = static_cast<double>(flow.problem.grid.box().cells());
  model.columns.push_back(
      {"kinetic_energy", [=](const Totals& totals) { return totals[sums].speed_squared / 2 / cells; }});
  model.columns.push_back({"max_speed", [=](const Totals& totals) { return max_speed(totals[sums]); }});
  add_vector_columns(model, "box_velocity",
                     [=](const Totals& totals, int axis) { return 1 / cells * totals[sums].velocity[axis]; });

  model.accuracy_checks.emplace_back([&flow, sums](const Totals& totals) {
    const double speed = max_speed(totals[sums]);
    if (!(speed > lattice_speed::accurate * flow.lattice.units.velocity)) return std::string();
    return fmt::format("the flow had reached {:.3g} m/s, too fast for this step to be accurate; {}", speed,
                       shorter_step(flow.problem, speed));
  });
}

void add_body_columns(engine::Model& model, const Flow& flow, std::size_t body,
                      engine::Reduction<ForceAndMoment> exchanged) {
  const auto add = [&](const char* name, std::array<double, 3> ForceAndMoment::*vector, double unit) {
    add_vector_columns(
        model, flow.problem.bodies[body].name + name, [=, &flow](const Totals& totals, int axis) {
          return unit *
                 ((totals[exchanged].*vector)[axis] + (flow.domain->static_forces[body].*vector)[axis]);
        });
  };
  const Units& units = flow.lattice.units;
  const double newtons = 3 * units.pressure * std::pow(units.length, flow.problem.grid.dimensions - 1);
  add(".force", &ForceAndMoment::force, newtons);
  add(".moment", &ForceAndMoment::moment, newtons * units.length);
  if (const std::optional<double>& reference = flow.problem.references[body].force)
    add(".coefficient", &ForceAndMoment::force, newtons / *reference);
}

void add_probe_columns(engine::Model& model, const Flow& flow, engine::Probes<std::array<double, 4>> probes) {
  for (std::size_t probe = 0; probe < flow.problem.probes.size(); ++probe) {
    const std::string& name = flow.problem.probes[probe].name;
    add_vector_columns(model, name + ".velocity",
                       [=](const Totals& totals, int axis) { return totals(probes, probe)[axis]; });
    model.columns.push_back(
        {name + ".pressure", [=](const Totals& totals) { return totals(probes, probe)[3]; }});
  }
}

engine::FieldSummary summarise_speed(const Flow& flow, const VelocitySums& sums) {
  return {0,
          max_speed(sums),
          {std::sqrt(sums.speed_squared / static_cast<double>(flow.problem.grid.box().cells()))}};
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
