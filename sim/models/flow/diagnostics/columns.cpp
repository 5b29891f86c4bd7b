#include "sim/models/flow/diagnostics/columns.hpp"

#include <fmt/format.h>

namespace slipstream::flow {
namespace {

using geometry::operator*;

using gpu::read_at, gpu::sum_planes;

}  // namespace

config::Names monitor_columns(const Problem& problem) {
  config::Names columns{"kinetic_energy", "max_speed"};
  const auto add_vector = [&](const std::string& name) {
    for (const char axis : engine::axis_names) columns.push_back(name + '_' + axis);
  };
  add_vector("box_velocity");
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    const std::string& name = problem.bodies[body].name;
    add_vector(name + ".force");
    add_vector(name + ".moment");
    if (problem.references[body].force) add_vector(name + ".coefficient");
  }
  for (const geometry::Probe& probe : problem.probes) {
    add_vector(probe.name + ".velocity");
    columns.push_back(probe.name + ".pressure");
  }
  return columns;
}

engine::Reading read_tallies(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                             std::span<const std::byte> tallies) {
  const TallyPlaces places(problem);
  const int planes = problem.layout.size[2];
  const auto total = sum_planes<Partial>(tallies, 0, planes);
  const auto cells = static_cast<double>(problem.grid.box().cells());
  const double fastest =
      std::sqrt(std::isfinite(total.speed_squared) ? total.max_speed_squared : total.speed_squared);
  engine::Reading reading{{total.speed_squared / 2 / cells, fastest}};
  const auto add_values = [&](const auto& values) {
    reading.values.insert(reading.values.end(), values.begin(), values.end());
  };
  add_values(1 / cells * total.velocity);

  const Units& units = lattice.units;
  const double newtons = 3 * units.pressure * std::pow(units.length, problem.grid.dimensions - 1);
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    auto load = sum_planes<ForceAndMoment>(tallies, places.load(body, 0), planes);
    load.add(domain.static_forces[body]);
    add_values(newtons * load.force);
    add_values(newtons * units.length * load.moment);
    if (const std::optional<double>& force = problem.references[body].force)
      add_values(newtons / *force * load.force);
  }
  for (std::size_t probe = 0; probe < problem.probes.size(); ++probe)
    add_values(read_at<ProbeValues>(tallies, places.probe(probe)));
  reading.max = fastest;
  reading.levels = {std::sqrt(total.speed_squared / cells)};
  if (fastest > lattice_speed::accurate * units.velocity) {
    reading.warning =
        fmt::format("the flow had reached {:.3g} m/s, too fast for this step to be accurate; {}", fastest,
                    shorter_step(problem, fastest));
  }
  return reading;
}

std::string explain_divergence(const Problem& problem, const LatticeUnits& lattice) {
  return fmt::format(
      "the speed there passed {:.3g} m/s, more than the step can carry. If the flow is really faster than "
      "{:.3g} m/s, "
      "raise flow.speed or shorten time.step; if not, it needs a finer grid, {}or a higher viscosity",
      lattice_speed::sound * lattice.units.velocity, lattice_speed::accurate * lattice.units.velocity,
      problem.smagorinsky == 0 ? "flow.smagorinsky = 0.17, " : "a sponge at any outlet, ");
}

}  // namespace slipstream::flow
