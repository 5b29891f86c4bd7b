#include "sim/models/flow/flow.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/flow/advice/advice.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/input/frontal_area.hpp"
#include "sim/models/flow/input/mass_balance.hpp"
#include "sim/models/flow/motion/collisions.hpp"
#include "sim/models/flow/motion/report.hpp"

namespace slipstream::flow {
namespace {

constexpr std::size_t max_measured_bodies = 100;

/// Judges each body on the finest subgrid that holds all of it.
engine::SetupReport report_on_bodies(const std::deque<Surroundings>& subgrids, engine::Warnings& warnings) {
  const Problem& problem = subgrids.front().problem;
  engine::SetupReport report;
  for (int subgrid = 0; subgrid < std::ssize(subgrids); ++subgrid) {
    std::vector<bool> is_judged;
    for (const geometry::Body& body : problem.bodies)
      is_judged.push_back(problem.finest_around(body.shape->bounds()) == subgrid);
    if (subgrid > 0 && std::ranges::count(is_judged, true) == 0) continue;
    const Surroundings& around = subgrids[subgrid];
    const engine::SetupReport own =
        geometry::make_report(problem.bodies, around.voxels, around.cuts, warnings, is_judged);
    if (subgrid == 0) report = own;
    for (std::size_t body = 0; body < is_judged.size(); ++body) {
      if (is_judged[body]) report.bodies[body] = own.bodies[body];
    }
  }
  return report;
}

/// Returns the mean direction from the faces with inlets to those with outlets, or 0.
geometry::Point downstream(const Problem& problem) {
  geometry::Point way{};
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.is_open())
      way[boundary.face / 2] += (boundary.kind == Boundary::inlet) == (boundary.face % 2 == 0) ? 1 : -1;
  }
  const double size = geometry::length(way);
  return size > 0 ? geometry::operator*(1 / size, way) : way;
}

}  // namespace

Flow::Flow(Problem given, const StepDemands& demands, engine::Warnings& warnings)
    : problem(std::move(given)), lattice(choose_lattice_units(problem, demands, warnings)) {
  for (int subgrid = 1; subgrid < std::ssize(problem.subgrids); ++subgrid)
    refined.push_back({problem.within(subgrid), lattice.on_level(problem.subgrids[subgrid].level)});
  problem.set_speed(lattice.speed);
  for (RefinedBox& box : refined) box.problem.set_speed(lattice.speed);
  int poses = 0;
  for (const Mover& mover : problem.movers) {
    const int subgrid = find_subgrid_of(mover, problem, lattice);
    poses +=
        (1 << moving.emplace_back(mover, problem_of(subgrid), lattice_of(subgrid), subgrid, poses).level()) +
        1;
  }
}

std::vector<const MovingBody*> Flow::movers_in(int subgrid) const {
  std::vector<const MovingBody*> own;
  for (const MovingBody& body : moving) {
    if (body.subgrid == subgrid) own.push_back(&body);
  }
  return own;
}

void Flow::lay_out(engine::SetupReport& report, engine::Warnings& warnings) {
  std::deque<Surroundings> surroundings;
  for (int subgrid = 0; subgrid < std::ssize(problem.subgrids); ++subgrid)
    surroundings.emplace_back(problem_of(subgrid));
  report.add(report_on_bodies(surroundings, warnings));
  for (MovingBody& body : moving) body.sample_surface();
  domain = std::make_unique<Domain>(std::move(surroundings.front()), lattice, nullptr, movers_in(0));
  std::vector<const Domain*> domains{domain.get()};
  for (RefinedBox& box : refined) {
    const Domain& parent = *domains[box.problem.subgrid().parent];
    box.domain = std::make_unique<Domain>(std::move(surroundings[domains.size()]), box.lattice, &parent,
                                          movers_in(static_cast<int>(domains.size())));
    box.interface = Interface(parent, *box.domain, warnings);
    domains.push_back(box.domain.get());
  }
  for (const Domain* own : domains) refuse_collisions(own->around, own->sweep);
  overview = Overview(domains, lattice);
  report.add(overview.report);
}

void Flow::prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) {
  report.add({.metrics = key_figures(problem, lattice), .downstream = downstream(problem)});
  if (detail == engine::Detail::full) {
    lay_out(report, warnings);
    try_expressions(problem, lattice, *domain);
    require_mass_balance(problem, lattice, *domain);
    warn_of_sponges(*domain, overview, warnings);
    has_contact = warn_of_moving_walls(*domain, warnings);
    warn_of_spinning_surfaces(*this, warnings);
    warn_of_sheets(*domain, warnings);
    const std::size_t known = warnings.size();
    for (int subgrid = 0; subgrid < std::ssize(problem.subgrids) && warnings.size() == known; ++subgrid)
      warn_of_narrow_gaps(*domain_of(subgrid), lattice_of(subgrid), warnings);
  } else {
    report.add(geometry::estimate_report(problem.bodies, problem.space(), warnings));
  }
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    if (problem.bodies[body].is_duct || problem.bodies[body].image ||
        problem.bodies.size() > max_measured_bodies)
      continue;
    report.bodies[body].front = [this, body] { return measure_front(problem, problem.bodies[body]); };
  }
  report.add(report_on_movers(*this, detail, warnings));
  warn_of_thin_zones(problem, warnings);
  warn_of_bypass(problem, warnings);
  warn_of_blockage(problem, warnings);
  warn_of_instability(problem, lattice, domain && domain->schedule->absorbs_sound(), warnings);
  warn_of_boundary_layers(problem, lattice, warnings);
}

}  // namespace slipstream::flow
