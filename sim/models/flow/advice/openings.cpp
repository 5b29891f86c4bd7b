// Advice on inlets, outlets and stability.
#include <fmt/format.h>

#include <algorithm>

#include "sim/models/flow/advice/advice.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

/// Above this, a uniform stream is unstable without the Smagorinsky model.
constexpr double max_cell_reynolds = 75;

/// The mean jump of velocity across a face at the start, between an inlet and the fluid behind it.
double starting_jump(const Problem& problem, const Boundary& inlet) {
  const int face = inlet.face;
  const engine::Grid& grid = problem.grid;
  const double factor = inlet.signal ? config::Evaluator(*inlet.signal, 0).at_time(0) : 1;
  BoundaryVelocity outside(inlet, problem.seed);
  VectorEvaluator inside(problem.initial_velocity, problem.seed);
  double jump = 0;
  double count = 0;
  for_each_sample(problem, inlet, [&](const Index& cell) {
    const Point position = grid.side(cell, face);
    jump += factor * outside(position, grid.number(cell))[face / 2] -
            inside(position, grid.number(cell))[face / 2];
    ++count;
  });
  return std::abs(jump) / std::max(count, 1.0);
}

bool has_plain_outlet(const Problem& problem) {
  return std::ranges::any_of(problem.boundaries, [](const Boundary& face) {
    return face.kind == Boundary::outlet && face.sponge == 0;
  });
}

/// Whether friction on walls adds to a sponge's resistance.
bool has_walls_along(const Problem& problem, int axis) {
  bool found = std::ranges::any_of(problem.bodies, &geometry::Body::is_duct);
  for (const Boundary& face : problem.faces())
    found = found || (face.face / 2 != axis && face.kind == Boundary::wall);
  return found;
}

double cell_reynolds_of(const Problem& problem, const LatticeUnits& lattice) {
  return lattice.speed * problem.grid.spacing / problem.viscosity;
}

}  // namespace

void warn_of_instability(const Problem& problem, const LatticeUnits& lattice, bool absorbs_sound,
                         engine::Warnings& warnings) {
  const double cell_reynolds = cell_reynolds_of(problem, lattice);
  if (cell_reynolds > max_cell_reynolds && problem.smagorinsky == 0) {
    warnings.push_back(problem.root["flow"]["viscosity"].message(
        fmt::format("gives a cell Reynolds number of {:.0f}, so the run may diverge; set flow.smagorinsky = "
                    "0.17, or use a spacing of {:.2g}",
                    cell_reynolds, problem.grid.spacing * max_cell_reynolds / cell_reynolds)));
  }
  for (const Boundary& boundary : problem.boundaries) {
    const int face = boundary.face;
    const double cells = problem.grid.cells[face / 2];
    // This is the decay rate per step of the longest sound wave, which is four times as long as the box.
    const double damping = lattice.relaxation_time / 3 * 1.23 / (cells * cells);
    const bool rings = !absorbs_sound && damping * static_cast<double>(lattice.clock.steps) < 5;
    if (boundary.kind == Boundary::inlet && rings &&
        starting_jump(problem, boundary) > lattice.given_speed / 4) {
      const double period = 4 * cells / lattice_speed::sound * lattice.clock.time_step;
      // The ramp must last several periods, and end early in the run.
      const double ramp = std::min(4 * period, lattice.clock.stamp(lattice.clock.steps).time / 3);
      const std::string also = ramp < period && lattice.clock.steps > 0
                                   ? ", and " + shorter_step_by(problem, lattice, period / ramp)
                                   : "";
      warnings.push_back(boundary.table.message(fmt::format(
          "starts at once, so pressure waves will ring through the box and shake the forces; give "
          "initial.velocity the inlet's velocity, or add signal = \"sin(pi/2 * min(t/{:.2g}, 1))^2\"{}",
          ramp, also)));
    }
    if (lattice.first_outflow_step[problem.number(boundary)] && has_plain_outlet(problem)) {
      warnings.push_back(
          boundary.table.message("draws fluid out, and sound grows between such a face and an outlet; give "
                                 "the outlet a sponge, or drive the flow from upstream"));
    }
    if (boundary.kind == Boundary::outlet && boundary.sponge == 0 && cell_reynolds > max_cell_reynolds) {
      warnings.push_back(boundary.table.message(fmt::format(
          "has no sponge, and eddies that reach {} can make the run diverge; {}add sponge = {:.2g}",
          boundary.name,
          problem.has(Boundary::inlet) ? "" : "only if it does, since a sponge may slow the flow, ",
          cells * problem.grid.spacing / 8)));
    }
  }
}

void warn_of_sponges(const Domain& domain, const Overview& overview, engine::Warnings& warnings) {
  const Problem& problem = domain.around.problem;
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  const bool is_pressure_driven = !problem.has(Boundary::inlet) && !domain.schedule->absorbs_sound();
  for (const Boundary& outlet : problem.boundaries) {
    const int face = outlet.face;
    if (outlet.sponge == 0) continue;
    const int axis = face / 2;
    const auto warn = [&](const std::string& text) {
      warnings.push_back(outlet.table["sponge"].message(text));
    };
    const auto reaches = [&](const geometry::Bounds& bounds) {
      return (face % 2 == 0 ? bounds.low[axis] - box.low[axis] : box.high[axis] - bounds.high[axis]) <
             outlet.sponge;
    };
    if (is_pressure_driven)
      warn("holds back a flow that no inlet drives, so it will be too slow; leave it out");
    config::Names attached;
    for (std::size_t number = 0; number < problem.bodies.size(); ++number) {
      const geometry::Body& body = problem.bodies[number];
      if (!body.is_duct && reaches(body.shape->bounds())) {
        warn(fmt::format("reaches {}, and changes the force on it; make it thinner, or the box longer",
                         body.table.key()));
      } else if (problem.is_force_wanted(body) && !overview.loads[number].is_surrounded &&
                 has_walls_along(problem, axis)) {
        attached.push_back(body.table.key());
      }
    }
    if (!attached.empty()) {
      warn(fmt::format(
          "raises the pressure upstream beside walls, which changes the force on {}{}, as fluid does not "
          "surround it; leave it out, or make those walls slip",
          attached.front(), attached.size() > 1 ? fmt::format(" and on {} more", attached.size() - 1) : ""));
    }
    const auto probe = std::ranges::find_if(problem.probes, [&](const geometry::Probe& one) {
      return reaches({one.position, one.position});
    });
    if (probe != problem.probes.end())
      warn(fmt::format("reaches {}, which will read a smeared flow; make it thinner, or the box longer",
                       probe->source.key()));
    for (const Section& section : problem.sections) {
      if (section.axis == axis && reaches({{section.position, section.position, section.position},
                                           {section.position, section.position, section.position}}))
        warn(fmt::format("reaches {}, and changes the pressure there; make it thinner, or the box longer",
                         section.table.key()));
    }
  }
}

void warn_of_sheets(const Domain& domain, engine::Warnings& warnings) {
  constexpr int reach = 3;
  const Surroundings& around = domain.around;
  const Problem& problem = around.problem;
  if (std::ranges::none_of(problem.bodies,
                           [](const geometry::Body& body) { return body.defects.open_edges > 0; }))
    return;
  std::set<int> warned;
  for (const geometry::WallCell& wall : around.cuts.cells) {
    around.cuts.for_each_cut(wall, [&](int direction, const geometry::Cut& cut) {
      const geometry::Body& body = problem.bodies[around.body_of(cut)];
      const Index& step = around.cuts.directions[direction];
      if (body.defects.open_edges == 0 || length_squared(step) != 1) return;
      const std::optional<Index> behind = around.voxels.wrap(moved(wall.cell, step));
      if (!behind || around.voxels.is_solid(*behind)) return;
      for (const Boundary& face : problem.faces()) {
        const int axis = face.face / 2;
        const Boundary* inlet =
            around.boundary_beyond(wall.cell, axis, -reach * static_cast<int>(face.inwards()));
        if (step[axis] != 0 || inlet == nullptr || inlet->kind != Boundary::inlet ||
            &around.boundary_at(face.face, *behind) != inlet || !warned.insert(around.body_of(cut)).second)
          continue;
        const int across = step[0] != 0 ? 0 : step[1] != 0 ? 1 : 2;
        warnings.push_back(
            body.table.message(fmt::format("is an open sheet, and the inlet {} blows under it as well as "
                                           "over it; if it is the ground, add solid_side = \"{}_min\"",
                                           inlet->name, engine::axis_names[across])));
      }
    });
  }
}

std::vector<engine::SetupReport::Metric> key_figures(const Problem& problem, const LatticeUnits& lattice) {
  return {{"mach", "Mach number", lattice.speed / lattice.units.velocity / lattice_speed::sound},
          {"cell_reynolds", "Cell Reynolds number", cell_reynolds_of(problem, lattice)},
          {"relaxation_time", "Relaxation time", lattice.relaxation_time}};
}

}  // namespace slipstream::flow
