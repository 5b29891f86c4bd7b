#include "sim/models/flow/input/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/models/flow/boundary/walls.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

/// Above this, a uniform stream is unstable without the Smagorinsky model.
constexpr double max_cell_reynolds = 75;

/// The largest jump of velocity across a face at the start, between an inlet and the fluid behind it.
double starting_jump(const Problem& problem, int face) {
  const Boundary& inlet = problem.faces[face];
  const engine::Grid& grid = problem.grid;
  const double factor = inlet.signal ? config::Evaluator(*inlet.signal, 0).at_time(0) : 1;
  VectorEvaluator outside(inlet.velocity.value(), problem.seed);
  VectorEvaluator inside(problem.initial_velocity, problem.seed);
  double jump = 0;
  for_each_sample(problem, face_cells(grid.cells, grid.box(), face), [&](const Index& cell) {
    const Point position = grid.side(cell, face);
    jump = std::max(jump, std::abs(factor * outside(position, grid.number(cell))[face / 2] -
                                   inside(position, grid.number(cell))[face / 2]));
  });
  return jump;
}

bool has_plain_outlet(const Problem& problem) {
  return std::ranges::any_of(
      problem.faces, [](const Boundary& face) { return face.kind == Boundary::outlet && face.sponge == 0; });
}

/// Whether friction on walls adds to a sponge's resistance.
bool has_walls_along(const Problem& problem, int axis) {
  bool found = std::ranges::any_of(problem.bodies, &geometry::Body::is_duct);
  for (int face = 0; face < std::ssize(problem.faces); ++face)
    found = found || (face / 2 != axis && problem.faces[face].kind == Boundary::wall);
  return found;
}

void warn_of_faces(const Problem& problem, const LatticeUnits& lattice, double cell_reynolds,
                   engine::Warnings& warnings) {
  for (int face = 0; face < std::ssize(problem.faces); ++face) {
    const Boundary& boundary = problem.faces[face];
    const double cells = problem.grid.cells[face / 2];
    // This is the decay rate per step of the longest sound wave, which is four times as long as the box.
    const double damping = lattice.relaxation_time / 3 * 1.23 / (cells * cells);
    const bool rings = damping * static_cast<double>(lattice.clock.steps) < 5;
    if (boundary.kind == Boundary::inlet && rings && starting_jump(problem, face) > lattice.speed / 2) {
      const double period = 4 * cells / lattice_speed::sound * lattice.clock.time_step;
      warnings.push_back(boundary.table.message(fmt::format(
          "starts at once, so pressure waves will ring through the box and shake the forces; give "
          "initial.velocity the inlet's velocity, or add signal = \"sin(pi/2 * min(t/{:.2g}, 1))^2\"",
          4 * period)));
    }
    if (lattice.first_outflow_step[face] && has_plain_outlet(problem)) {
      warnings.push_back(
          boundary.table.message("draws fluid out, and sound grows between such a face and an outlet; give "
                                 "the outlet a sponge, or drive the flow from upstream"));
    }
    if (boundary.kind == Boundary::outlet && boundary.sponge == 0 && cell_reynolds > max_cell_reynolds) {
      warnings.push_back(boundary.table.message(
          fmt::format("has no sponge, and eddies that reach {} can make the run diverge; add sponge = {:.2g}",
                      boundary.name, cells * problem.grid.spacing / 8)));
    }
  }
}

}  // namespace

void warn_of_sponges(const Problem& problem, const Domain& domain, engine::Warnings& warnings) {
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  const bool has_inlet = std::ranges::count(problem.faces, Boundary::inlet, &Boundary::kind) != 0;
  for (int face = 0; face < std::ssize(problem.faces); ++face) {
    const Boundary& outlet = problem.faces[face];
    if (outlet.sponge == 0) continue;
    const int axis = face / 2;
    const auto warn = [&](const std::string& text) {
      warnings.push_back(outlet.table["sponge"].message(text));
    };
    const auto reaches = [&](const geometry::Bounds& bounds) {
      return (face % 2 == 0 ? bounds.low[axis] - box.low[axis] : box.high[axis] - bounds.high[axis]) <
             outlet.sponge;
    };
    if (!has_inlet) warn("holds back a flow that no inlet drives, so it will be too slow; leave it out");
    for (std::size_t number = 0; number < problem.bodies.size(); ++number) {
      const geometry::Body& body = problem.bodies[number];
      if (!body.is_duct && reaches(body.shape->bounds())) {
        warn(fmt::format("reaches {}, and changes the force on it; make it thinner, or the box longer",
                         body.table.key()));
      } else if (length(domain.open_areas[number]) > 0.5 && has_walls_along(problem, axis)) {
        warn(fmt::format(
            "raises the pressure upstream beside walls, which changes the force on {}, as fluid does not "
            "surround it; leave it out, or make those walls slip",
            body.table.key()));
      }
    }
    const auto probe = std::ranges::find_if(problem.probes, [&](const geometry::Probe& one) {
      return reaches({one.position, one.position});
    });
    if (probe != problem.probes.end())
      warn(fmt::format("reaches {}, which will read a smeared flow; make it thinner, or the box longer",
                       probe->source.key()));
  }
}

std::vector<engine::SetupReport::Metric> advise(const Problem& problem, const LatticeUnits& lattice,
                                                engine::Warnings& warnings) {
  const double cell_reynolds = lattice.speed * problem.grid.spacing / problem.viscosity;
  if (cell_reynolds > max_cell_reynolds && problem.smagorinsky == 0) {
    warnings.push_back(problem.root["flow"]["viscosity"].message(
        fmt::format("gives a cell Reynolds number of {:.0f}, so the run may diverge; set flow.smagorinsky = "
                    "0.17, or use a spacing of {:.2g}",
                    cell_reynolds, problem.grid.spacing * max_cell_reynolds / cell_reynolds)));
  }
  warn_of_faces(problem, lattice, cell_reynolds, warnings);
  return {{"mach", "Mach number", lattice.speed / lattice.units.velocity / lattice_speed::sound},
          {"cell_reynolds", "Cell Reynolds number", cell_reynolds},
          {"relaxation_time", "Relaxation time", lattice.relaxation_time}};
}

}  // namespace slipstream::flow
