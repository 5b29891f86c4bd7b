#include "sim/models/transport/transport.hpp"

#include <fmt/format.h>

#include "sim/geometry/voxels/plane_samples.hpp"
#include "sim/models/transport/grid/coefficients.hpp"
#include "sim/models/transport/grid/gaps.hpp"
#include "sim/models/transport/grid/interface.hpp"
#include "sim/models/transport/grid/solids.hpp"
#include "sim/models/transport/input/time_step.hpp"

namespace slipstream::transport {
namespace {

using geometry::operator+, geometry::operator*;

/// A moving body would swallow what a source releases while it is covered.
void require_clear_of_movers(const geometry::Probe& point, const flow::Sweep& sweep) {
  for (const flow::MovingBody* body : sweep.bodies) {
    for (const auto& [step, posture] : body->distinct_postures(0.5)) {
      if (body->distance(body->trajectory->motion(posture), point.position) < 1)
        point.source.fail(
            fmt::format("lies in the way of {}, which would swallow it; move it a cell clear of that",
                        body->mover.body.table.key()));
    }
  }
}

/// Spreads each point source on a subgrid over the fluid cells around it.
std::vector<std::pair<Index, Junction>> place_sources(const Problem& problem, const flow::Domain& flow,
                                                      int subgrid) {
  const flow::Problem& own = flow.around.problem;
  std::vector<std::pair<Index, Junction>> sources;
  for (int scalar = 0; scalar < std::ssize(problem.scalars); ++scalar) {
    for (int point = 0; point < std::ssize(problem.scalars[scalar].points); ++point) {
      const geometry::Probe& place = problem.scalars[scalar].points[point].place;
      if (own.finest_around({place.position, place.position}) != subgrid) continue;
      require_clear_of_movers(place, flow.sweep);
      const engine::ProbeStencil stencil = find_stencil(place, flow.around.voxels, own.layout);
      const std::size_t first = sources.size();
      double total = 0;
      for (const engine::ProbeTerm& term : std::span(stencil.terms).first(stencil.count)) {
        const Index cell = flow.around.voxels.wrap(own.layout.to_grid(term.cell)).value();
        if (!own.owns(cell)) continue;
        sources.emplace_back(
            own.layout.to_storage(cell),
            Junction{.area = static_cast<float>(term.weight), .scalar = scalar, .point = point});
        total += term.weight;
      }
      if (total == 0) geometry::require_cells(place, {});
      for (auto& [cell, source] : std::span(sources).subspan(first)) source.area /= static_cast<float>(total);
    }
  }
  return sources;
}

/// Evaluates the expressions as a run will, so that `check` finds their faults.
void try_expressions(const Transport& transport, int subgrid) {
  const auto ignore = [](const Index& /*cell*/, double /*value*/) {};
  for (std::size_t scalar = 0; scalar < transport.problem.scalars.size(); ++scalar) {
    const Coefficients coefficients(transport, subgrid, scalar);
    coefficients.contacts(transport.domains[subgrid].list.cells);
    for (const Box& planes : geometry::sample_planes(transport.flow->problem_of(subgrid).layout)) {
      coefficients.evaluate_initial_state(planes, ignore);
      if (has_varying_source(transport.problem, scalar)) coefficients.evaluate_sources(planes, ignore);
    }
  }
}

}  // namespace

Transport::Transport(std::unique_ptr<flow::Flow> carrier, Problem given, engine::Warnings& warnings)
    : flow(std::move(carrier)), problem(std::move(given)), leaps(can_leap(problem, *flow)) {
  warn_of_boussinesq(problem, flow->problem, warnings);
  const engine::Clock& clock = flow->lattice.clock;
  for (const Signal& signal : problem.signals)
    config::sample_in_time(signal.expression, clock.stamp(clock.steps).time);
}

double Transport::accelerated_diffusivity() const {
  return conduction::accelerated_diffusivity(flow->problem.grid.dimensions) / (leaps ? 4 : 1);
}

void Transport::prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) {
  flow->prepare(detail, report, warnings);
  if (problem.has_heat)
    report.metrics.push_back(
        {"prandtl", "Prandtl number", flow->problem.viscosity / problem.scalars.front().diffusivity});
  if (detail != engine::Detail::full) return;
  lay_out(warnings);
  volumes = measure_volumes(*this);
  if (problem.accelerates) damping = find_damping(*this);
  place_probes();
  for (int subgrid = 0; subgrid < std::ssize(domains); ++subgrid) try_expressions(*this, subgrid);
}

void Transport::lay_out(engine::Warnings& warnings) {
  for (int subgrid = 0; subgrid < std::ssize(flow->problem.subgrids); ++subgrid) {
    const flow::Domain& own = *flow->domain_of(subgrid);
    Kinds kinds(problem, own, warnings);
    flow::Interface interface;
    if (subgrid > 0)
      interface = find_interface(flow->refined[subgrid - 1],
                                 domains[flow->problem.subgrids[subgrid].parent].kinds, kinds, warnings);
    kinds.close_sides();
    CellList list(problem, own, place_sources(problem, own, subgrid), kinds);
    warn_of_closed_gaps(problem, own.around, list, warnings);
    domains.push_back({std::move(kinds), std::move(interface), std::move(list)});
  }
}

void Transport::place_probes() {
  temperature_probes = flow->overview.probes;
  for (std::size_t number = 0; number < temperature_probes.size(); ++number) {
    const geometry::Probe& probe = flow->problem.probes[number];
    engine::ProbeStencil& stencil = temperature_probes[number];
    const flow::Surroundings& around = flow->domain_of(stencil.subgrid)->around;
    // A probe on a surface is far nearer the solid's temperature than the fluid's.
    bool is_in_fluid = true;
    for (int face = 0; face < 2 * around.problem.grid.dimensions; ++face)
      is_in_fluid = is_in_fluid && around.voxels.is_fluid(probe.position + (face % 2 - 0.5) * 0.1 *
                                                                               around.problem.grid.spacing *
                                                                               geometry::unit(face / 2));
    if (!is_in_fluid && problem.has_heat) {
      const Kinds& kinds = domains[stencil.subgrid].kinds;
      engine::ProbeStencil in_solid = find_stencil(probe, around.voxels.space(), around.problem.layout,
                                                   [&](const Index& /*index*/, const Index& cell) {
                                                     return (kinds[around.problem.layout.to_storage(cell)] &
                                                             (kind::solid | kind::inert)) == kind::solid;
                                                   });
      in_solid.subgrid = stencil.subgrid;
      if (in_solid.count > 0) stencil = in_solid;
    }
    geometry::require_cells(probe, stencil);
  }
}

}  // namespace slipstream::transport
