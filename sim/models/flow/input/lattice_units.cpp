#include "sim/models/flow/input/lattice_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/models/flow/boundary/walls.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

/// Half-way bounce-back is most accurate at this relaxation time, so the automatic step never exceeds it.
constexpr double best_relaxation_time = 7.0 / 8;

struct Fastest {
  double speed = 0;
  config::Value source;
};

/// Returns the largest magnitude of a boundary's signal up to the time `end`, but at least 1.
double peak_signal(const Boundary& boundary, double end) {
  const auto [min, max] = std::ranges::minmax(sample_signal(boundary, end));
  return std::max({1.0, max, -min});
}

/// Visits the velocity that is given on a face, at a sample of its cells.
template <class Visit>
void for_each_velocity(const Problem& problem, int face, Visit visit) {
  const engine::Grid& grid = problem.grid;
  VectorEvaluator velocity(problem.faces[face].velocity.value(), problem.seed);
  for_each_sample(problem, face_cells(grid.cells, grid.box(), face),
                  [&](const Index& cell) { visit(velocity(grid.side(cell, face), grid.number(cell))); });
}

/// The sampled steps do not depend on the end time, so extending a run does not change its earlier flow.
std::optional<std::int64_t> find_first_outflow(const Problem& problem, int face,
                                               const LatticeUnits& lattice) {
  const Boundary& inlet = problem.faces[face];
  double min = 0;
  double max = 0;
  for_each_velocity(problem, face, [&](const Point& u) {
    const double outward = u[face / 2] * (face % 2 == 0 ? -1 : 1);
    min = std::min(min, outward);
    max = std::max(max, outward);
  });
  const auto draws = [&](double factor) {
    return std::max(factor * min, factor * max) > 0.01 * lattice.speed;
  };
  if (!inlet.signal) return draws(1) ? std::optional<std::int64_t>(0) : std::nullopt;
  config::Evaluator signal(*inlet.signal, 0);
  for (std::int64_t step = 0; step <= lattice.clock.steps; step += 1 + step / 4096) {
    if (draws(signal.at_time(lattice.clock.stamp(step).time))) return step;
  }
  return std::nullopt;
}

/// Returns the face's highest speed. Throws InputError for a wall whose velocity has a normal component.
double fastest_on_face(const Problem& problem, int face) {
  const Boundary& boundary = problem.faces[face];
  double speed = 0;
  double across = 0;
  for_each_velocity(problem, face, [&](const Point& u) {
    speed = std::max(speed, length(u));
    across = std::max(across, std::abs(u[face / 2]));
  });
  // An expression such as sin(pi * y) is zero at a wall only to rounding.
  if (boundary.kind == Boundary::wall && across > 1e-6 * speed && across > 1e-12) {
    boundary.velocity->source.fail(fmt::format(
        "goes through the wall {}, which can only slide; make its {} component 0, or the face an inlet",
        boundary.name, engine::axis_names[face / 2]));
  }
  return speed;
}

Fastest fastest_at_start(const Problem& problem) {
  Fastest fastest{0, problem.initial_velocity.source};
  VectorEvaluator velocity(problem.initial_velocity, problem.seed);
  for_each_sample(problem, problem.grid.box(), [&](const Index& cell) {
    fastest.speed =
        std::max(fastest.speed, length(velocity(problem.grid.centre(cell), problem.grid.number(cell))));
  });
  return fastest;
}

Fastest with_faces(const Problem& problem, Fastest fastest, double end) {
  for (int face = 0; face < std::ssize(problem.faces); ++face) {
    const Boundary& boundary = problem.faces[face];
    const double speed = boundary.velocity ? fastest_on_face(problem, face) * peak_signal(boundary, end) : 0;
    if (speed > fastest.speed) fastest = {speed, boundary.velocity->source};
  }
  return fastest;
}

void require_mild_outlets(const Problem& problem, const LatticeUnits& lattice) {
  for (const Boundary& boundary : problem.faces) {
    if (boundary.kind != Boundary::outlet) continue;
    const double pressure =
        boundary.pressure * peak_signal(boundary, lattice.clock.stamp(lattice.clock.steps).time);
    const double driven = driven_speed(problem, pressure - lattice.units.zero_pressure);
    if (driven <= lattice_speed::stable * lattice.units.velocity) continue;
    boundary.table["pressure"].fail(
        fmt::format("is too far from initial.pressure for a stable step; bring them closer, or {}",
                    shorter_step(problem, 2 * driven)));
  }
}

double middle_pressure(const Problem& problem) {
  config::Evaluator pressure(problem.initial_pressure, problem.seed);
  double min = std::numeric_limits<double>::max();
  double max = -min;
  for_each_sample(problem, problem.grid.box(), [&](const Index& cell) {
    const double value = problem.starting_pressure(pressure, cell);
    min = std::min(min, value);
    max = std::max(max, value);
  });
  return min / 2 + max / 2;
}

}  // namespace

double driven_speed(const Problem& problem, double pressure_difference) {
  return std::sqrt(2 * std::abs(pressure_difference) / problem.density) / 2;
}

std::string shorter_step(const Problem& problem, double speed) {
  const config::Value step = problem.root["time"]["step"];
  if (step.earlier()) return fmt::format("start again with flow.speed = {:.3g} and no time.step", speed);
  if (!step.exists()) return fmt::format("set flow.speed to {:.3g}", speed);
  return fmt::format("set time.step to {:.3g} or less, or leave it out",
                     lattice_speed::usual * problem.grid.spacing / speed);
}

void require_stable(const Problem& problem, const LatticeUnits& lattice, const config::Value& source,
                    double speed) {
  const double cells_a_step = speed / lattice.units.velocity;
  if (cells_a_step <= lattice_speed::stable) return;
  const config::Value step = problem.root["time"]["step"];
  (step.exists() ? step : problem.root["flow"]["speed"])
      .fail(fmt::format("gives an unstable step: {} reaches {:.3g} m/s, which is {:.2g} cells a step, and "
                        "the limit is {}; {}",
                        source.key(), speed, cells_a_step, lattice_speed::stable,
                        shorter_step(problem, speed)));
}

LatticeUnits choose_lattice_units(const Problem& problem, engine::Warnings& warnings) {
  const config::Value speed_key = problem.root["flow"]["speed"];
  const double dx = problem.grid.spacing;
  const auto step_for = [&](double speed) {
    return std::min(lattice_speed::usual * dx / speed,
                    (best_relaxation_time - 0.5) / 3 * dx * dx / problem.viscosity);
  };
  // A signal's peak is sought over the whole run, whose duration may itself depend on the time step.
  const Fastest at_start = with_faces(problem, fastest_at_start(problem), 0);
  engine::Warnings repeated_later;
  const engine::Clock longest = engine::read_clock(
      problem.root["time"], step_for(speed_key.exists() ? speed_key.positive() : at_start.speed),
      repeated_later);
  const Fastest fastest = with_faces(problem, at_start, longest.stamp(longest.steps).time);
  if (!speed_key.exists() && !speed_key.earlier() && fastest.speed == 0) {
    speed_key.fail(
        "is missing, and no boundary or initial velocity gives one; add the speed you expect, in m/s");
  }
  const double speed = speed_key.or_default(speed_key.earlier().value_or(fastest.speed)).positive();
  const double largest_step = step_for(speed);

  LatticeUnits lattice;
  lattice.speed = speed;
  lattice.clock = engine::read_clock(problem.root["time"], largest_step, warnings);
  const double dt = lattice.clock.time_step;
  lattice.units = {dx / dt, problem.density * (dx / dt) * (dx / dt) / 3, middle_pressure(problem), dx};
  lattice.relaxation_time = 0.5 + 3 * problem.viscosity * dt / (dx * dx);
  for (int axis = 0; axis < 3; ++axis) lattice.force[axis] = problem.acceleration[axis] * dt * dt / dx;

  require_stable(problem, lattice, fastest.source, fastest.speed);
  require_stable(problem, lattice, speed_key, speed);
  require_mild_outlets(problem, lattice);
  for (int face = 0; face < std::ssize(problem.faces); ++face) {
    if (problem.faces[face].kind == Boundary::inlet)
      lattice.first_outflow_step[face] = find_first_outflow(problem, face, lattice);
  }
  if (lattice.relaxation_time > 2 * best_relaxation_time) {
    warnings.push_back(problem.root["time"]["step"].message(fmt::format(
        "is too long for this viscosity, so walls will slip and the flow will be inexact; use {:.3g} or less",
        largest_step)));
  }
  const config::Value chosen =
      problem.root["time"]["step"].exists() ? problem.root["time"]["step"] : speed_key;
  const double cells_a_step = fastest.speed / lattice.units.velocity;
  if (cells_a_step > 0 && cells_a_step < lattice_speed::wasteful && lattice.relaxation_time < 0.51 &&
      lattice.force == Point{}) {
    warnings.push_back(
        chosen.message(fmt::format("gives a needlessly short step, which smears fine detail. If the flow "
                                   "stays near {:.3g} m/s, leave it out",
                                   fastest.speed)));
  }
  return lattice;
}

}  // namespace slipstream::flow
