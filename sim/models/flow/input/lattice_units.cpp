#include "sim/models/flow/input/lattice_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "config/error.hpp"
#include "sim/models/flow/input/compressibility.hpp"
#include "sim/models/flow/input/hydrostatics.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

struct Fastest {
  double speed = 0;
  config::Value source;
};

/// Visits the velocity that is given on a boundary, at a sample of its cells.
template <class Visit>
void for_each_velocity(const Problem& problem, const Boundary& boundary, Visit visit) {
  const engine::Grid& grid = problem.grid;
  BoundaryVelocity velocity(boundary, problem.seed);
  for_each_sample(problem, boundary, [&](const Index& cell) {
    visit(velocity(grid.side(cell, boundary.face), grid.number(cell)));
  });
}

/// The sampled steps do not depend on the end time, so extending a run does not change its earlier flow.
std::optional<std::int64_t> find_first_outflow(const Problem& problem, const Boundary& inlet,
                                               const LatticeUnits& lattice) {
  double min = 0;
  double max = 0;
  for_each_velocity(problem, inlet, [&](const Point& u) {
    const double outward = -inlet.inwards() * u[inlet.face / 2];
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

/// Returns a boundary's highest speed. Throws InputError for a wall whose velocity has a normal component.
double fastest_on(const Problem& problem, const Boundary& boundary) {
  const int face = boundary.face;
  double speed = 0;
  double across = 0;
  for_each_velocity(problem, boundary, [&](const Point& u) {
    speed = std::max(speed, length(u));
    across = std::max(across, std::abs(u[face / 2]));
  });
  // An expression such as sin(pi * y) is zero at a wall only to rounding.
  if (boundary.kind == Boundary::wall && across > 1e-6 * speed && across > 1e-12) {
    boundary.velocity_key().fail(fmt::format(
        "goes through the wall {}, which can only slide; make its {} component 0, or the face an inlet",
        boundary.name, engine::axis_names[face / 2]));
  }
  // These are the peaks of laminar flow in a pipe and between plates.
  return !boundary.is_developed ? speed : (problem.grid.dimensions == 3 ? 2 : 1.5) * speed;
}

Fastest fastest_at_start(const Problem& problem) {
  Fastest fastest{0, problem.initial_velocity.source};
  for_each_initial_sample(problem, [&](const InitialRows& row, int index) {
    fastest.speed = std::max(fastest.speed, length(row.velocity(index)));
  });
  // A developed flow has peaks for which the step has room already.
  if (problem.root["initial"]["file"].exists() && std::ranges::any_of(problem.boundaries, &Boundary::moves))
    fastest.speed /= 3;
  return fastest;
}

Fastest with_moving_walls(const Problem& problem, Fastest fastest, double end) {
  for (const Boundary& boundary : problem.boundaries) {
    const double speed = boundary.moves() ? fastest_on(problem, boundary) * peak_signal(boundary, end) : 0;
    if (speed > fastest.speed) fastest = {speed, boundary.velocity_key()};
  }
  for (const geometry::Movement* movement : problem.movements()) {
    if (const double speed = movement->top_speed(end); speed > fastest.speed)
      fastest = {speed, movement->key};
  }
  return fastest;
}

void require_mild_outlets(const Problem& problem, const LatticeUnits& lattice) {
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.kind != Boundary::outlet || boundary.sampled_area == 0) continue;
    double driven = 0;
    for (const double factor : sample_signal(boundary, lattice.clock.stamp(lattice.clock.steps).time))
      driven = std::max(
          driven, driven_speed(problem, driving_pressure(boundary, factor) - lattice.units.zero_pressure));
    if (driven <= lattice_speed::stable * lattice.units.velocity) continue;
    boundary.table["pressure"].fail(
        fmt::format("is too far from initial.pressure for a stable step; bring them closer, or {}",
                    shorter_step(problem, 2 * driven)));
  }
}

double middle_pressure(const Problem& problem) {
  double min = std::numeric_limits<double>::max();
  double max = -min;
  for_each_initial_sample(problem, [&](const InitialRows& row, int index) {
    const double value = row.pressure(index);
    min = std::min(min, value);
    max = std::max(max, value);
  });
  return min / 2 + max / 2;
}

/// Returns the time over which the signals decide the step. If the case counts steps, this does not depend on
/// how many, so that a run that is extended equals one that was long from the start.
double find_horizon(const Problem& problem, const engine::Clock& clock) {
  if (!problem.root["time"]["steps"].exists()) return problem.root["time"]["end"].positive();
  constexpr double sound_crossings = 200;
  const double horizon =
      sound_crossings * std::ranges::max(problem.grid.cells) / lattice_speed::sound * clock.time_step;
  try {
    for (const Boundary& boundary : problem.boundaries) sample_signal(boundary, horizon);
  } catch (const config::InputError&) {
    return clock.stamp(clock.steps).time;  // A signal need not exist after the end.
  }
  return horizon;
}

void warn_of_step(const Problem& problem, const LatticeUnits& lattice, const SoundSpeed& sound,
                  const StepDemands& demands, double automatic, engine::Warnings& warnings) {
  const config::Value step = problem.root["time"]["step"];
  if (lattice.on_level(problem.subgrids.back().level).relaxation_time > 2 * best_relaxation_time) {
    warnings.push_back(step.message(fmt::format(
        "is too long for this viscosity, so walls will slip and the flow will be inexact; use {:.3g} or less",
        automatic)));
  }
  const double too_long_by = sound.speed / (lattice_speed::sound * lattice.units.velocity);
  if (too_long_by > 2) {
    warnings.push_back(step.message(
        fmt::format("is too long for {}, so the fluid will be compressed; {} {:.3g} or less", sound.reason,
                    step.earlier() ? "start again with" : "use", lattice.clock.time_step / too_long_by)));
  }
  const double cells_a_step = lattice.given_speed / lattice.units.velocity;
  if (cells_a_step < lattice_speed::wasteful && lattice.relaxation_time < 0.51 && lattice.force == Point{} &&
      too_long_by < 0.25 && 2 * lattice.clock.time_step < demands.longest_step &&
      (step.exists() || lattice.speed > lattice.given_speed)) {
    warnings.push_back((step.exists() ? step : problem.root["flow"]["speed"])
                           .message(fmt::format("gives a needlessly short step, which smears fine detail. If "
                                                "the flow stays near {:.3g} m/s, leave it out",
                                                lattice.given_speed)));
  }
}

}  // namespace

LatticeUnits LatticeUnits::on_level(int level) const {
  LatticeUnits fine = *this;
  fine.clock = {std::ldexp(clock.time_step, -level), clock.steps << level};
  fine.units.length = std::ldexp(units.length, -level);
  fine.relaxation_time = 0.5 + std::ldexp(relaxation_time - 0.5, level);
  fine.force = std::ldexp(1.0, -level) * force;
  for (std::optional<std::int64_t>& step : fine.first_outflow_step) {
    if (step) *step <<= level;
  }
  return fine;
}

double driven_speed(const Problem& problem, double pressure_difference) {
  return std::sqrt(2 * std::abs(pressure_difference) / problem.density) / 2;
}

std::string shorter_step(const Problem& problem, double speed) {
  const config::Value step = problem.root["time"]["step"];
  if (step.earlier()) return fmt::format("start again with flow.speed = {:.3g} and no time.step", speed);
  if (problem.is_creeping && !step.exists())
    return fmt::format("drive the flow more gently, or set flow.speed to {:.3g}", speed);
  if (!step.exists()) return fmt::format("set flow.speed to {:.3g}", speed);
  return fmt::format("set time.step to {:.3g} or less, or leave it out",
                     lattice_speed::usual * problem.grid.spacing / speed);
}

std::string shorter_step_by(const Problem& problem, const LatticeUnits& lattice, double factor) {
  return shorter_step(problem, factor * lattice_speed::usual * lattice.units.velocity);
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

LatticeUnits choose_lattice_units(const Problem& problem, StepDemands demands, engine::Warnings& warnings) {
  demands.speed = std::max(demands.speed, problem.estimated_speed);
  const config::Value speed_key = problem.root["flow"]["speed"];
  const double dx = problem.grid.spacing;
  const auto step_for = [&](double speed) {
    return std::min(
        {lattice_speed::usual * dx / speed, demands.longest_step, longest_step_for_zones(problem, speed),
         (best_relaxation_time - 0.5) / 3 * dx * problem.subgrids.back().grid.spacing / problem.viscosity});
  };
  // A signal's peak is sought over the whole run, whose duration may itself depend on the time step.
  const Fastest at_start = with_moving_walls(problem, fastest_at_start(problem), 0);
  engine::Warnings repeated_later;
  const engine::Clock longest = engine::read_clock(
      problem.root["time"],
      step_for(speed_key.exists() ? speed_key.positive() : std::max(at_start.speed, demands.speed)),
      repeated_later);
  const double end = problem.root["time"]["end"].exists() ? problem.root["time"]["end"].positive()
                                                          : longest.stamp(longest.steps).time;
  const Fastest fastest = with_moving_walls(problem, at_start, end);
  if (!speed_key.exists() && !speed_key.earlier() && fastest.speed == 0 && demands.speed == 0) {
    speed_key.fail(
        "is missing, and no boundary or initial velocity gives one; add the speed you expect, in m/s");
  }
  Passage passage(problem, end);
  // The step has room for a flow three times as fast as flow.speed, so a mild narrowing needs no shorter one.
  const double expected = std::max({fastest.speed, passage.top_speed * 0.7, demands.speed});
  const double speed = problem.is_creeping
                           ? demands.speed
                           : speed_key.or_default(speed_key.earlier().value_or(expected)).positive();
  // The saved case has flow.speed, and must give the same step. So only that decides the times from here on.
  const engine::Clock usual = engine::read_clock(problem.root["time"], step_for(speed), repeated_later);
  if (problem.root["time"]["steps"].exists() && usual.time_step != longest.time_step)
    passage = Passage(problem, usual.stamp(usual.steps).time);
  passage.pressure_drop = std::max(passage.pressure_drop, pressure_across_zones(problem, passage.top_speed));
  const SoundSpeed sound = problem.is_creeping
                               ? SoundSpeed{}
                               : required_sound_speed(problem, passage, find_horizon(problem, usual));
  constexpr double max_shortening = 50;
  const double largest_step =
      std::clamp(lattice_speed::sound * dx / sound.speed, step_for(speed) / max_shortening, step_for(speed));

  LatticeUnits lattice;
  lattice.speed = speed;
  lattice.given_speed = fastest.speed > 0 ? std::max(fastest.speed, demands.speed) : speed;
  lattice.inflow = passage.inflow;
  lattice.clock = engine::read_clock(problem.root["time"], largest_step, warnings);
  const double dt = lattice.clock.time_step;
  lattice.units = {dx / dt, problem.density * (dx / dt) * (dx / dt) / 3, middle_pressure(problem), dx};
  lattice.relaxation_time = 0.5 + 3 * problem.viscosity * dt / (dx * dx);
  for (int axis = 0; axis < 3; ++axis) lattice.force[axis] = problem.acceleration[axis] * dt * dt / dx;

  require_stable(problem, lattice, fastest.source, fastest.speed);
  require_stable(problem, lattice, speed_key, speed);
  const double zones_step = longest_step_for_zones(problem, speed);
  demands.longest_step = std::min(demands.longest_step, zones_step);
  if (dt > 1.5 * zones_step)
    problem.root["time"]["step"].fail(
        fmt::format("is too long for the porous zones; use {:.3g} or less, or leave it out", zones_step));
  if (!problem.is_creeping) require_mild_outlets(problem, lattice);
  for (const Boundary& boundary : problem.boundaries)
    lattice.first_outflow_step.push_back(
        boundary.kind == Boundary::inlet ? find_first_outflow(problem, boundary, lattice) : std::nullopt);
  warn_of_step(problem, lattice, sound, demands, largest_step, warnings);
  return lattice;
}

}  // namespace slipstream::flow
