#include "sim/models/flow/input/compressibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "sim/models/flow/input/hydrostatics.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

using gpu::Index;

/// Returns the angular frequency of a sine that is as steep as the signal. A ramp at the very start does not
/// count.
double angular_frequency(const std::vector<double>& all, double end) {
  if (end == 0) return 0;
  const auto ramp_end = std::max(std::ranges::adjacent_find(all, std::less_equal()),
                                 std::ranges::adjacent_find(all, std::greater_equal()));
  if (ramp_end == all.end()) return 0;
  const std::span<const double> values(ramp_end, all.end());
  const auto [min, max] = std::ranges::minmax(values);
  if (max - min <= 0.01 * std::max(max, -min)) return 0;

  double steepest = 0;
  double jumps = 0;
  for (std::size_t at = 1; at < values.size(); ++at) {
    const double change = std::abs(values[at] - values[at - 1]) / (max - min);
    // No step is short enough for a jump, so jumps count only by how often they come.
    const double beside = std::max(at > 1 ? std::abs(values[at - 1] - values[at - 2]) : 0,
                                   at + 1 < values.size() ? std::abs(values[at + 1] - values[at]) : 0) /
                          (max - min);
    change > 10 * beside ? jumps += change : steepest = std::max(steepest, change);
  }
  return std::max(2 * steepest, 4 * jumps / static_cast<double>(values.size())) *
         static_cast<double>(all.size() - 1) / end;
}

struct Slice {
  double area = 0;
  double perimeter = 0;  ///< Only no-slip walls count.
};

std::vector<Slice> slice_fluid(const Problem& problem, int along) {
  const Samples samples(problem, problem.grid.box());
  const engine::Grid& grid = samples.grid;
  const double side = grid.dimensions == 3 ? grid.spacing : 1;
  std::vector<Slice> slices(grid.cells[along]);
  gpu::for_each_cell(grid.box(), [&](const Index& sample) {
    if (samples.is_solid(sample)) return;
    Slice& slice = slices[sample[along]];
    slice.area += grid.spacing * side;
    for (const Boundary& face : problem.faces()) {
      const int axis = face.face / 2;
      if (axis == along) continue;
      Index next = sample;
      next[axis] -= static_cast<int>(face.inwards());
      const bool is_outside = next[axis] < 0 || next[axis] == grid.cells[axis];
      if (is_outside ? face.kind == Boundary::wall : samples.is_solid(next)) slice.perimeter += side;
    }
  });
  return slices;
}

double peak_inflow(const Problem& problem, const Boundary& inlet, double end) {
  BoundaryVelocity velocity(inlet, problem.seed);
  double sum = 0;
  double count = 0;
  for_each_sample(problem, inlet, [&](const Index& cell) {
    sum += velocity(problem.grid.side(cell, inlet.face), problem.grid.number(cell))[inlet.face / 2];
    ++count;
  });
  return count == 0 ? 0 : inlet.inwards() * sum / count * inlet.sampled_area * peak_signal(inlet, end);
}

/// Returns the range of the outlets' pressures, with each signal at its peak.
double outlet_difference(const Problem& problem, double end) {
  std::vector<double> pressures;
  for (const Boundary& outlet : problem.boundaries) {
    if (outlet.kind == Boundary::outlet && outlet.sampled_area > 0)
      pressures.push_back(driving_pressure(outlet, peak_signal(outlet, end)));
  }
  return pressures.empty() ? 0 : std::ranges::max(pressures) - std::ranges::min(pressures);
}

}  // namespace

Passage::Passage(const Problem& problem, double end) : pressure_drop(outlet_difference(problem, end)) {
  const Boundary* entry = nullptr;
  double largest = 0;
  double drawn = 0;
  double outlet_area = 0;
  for (const Boundary& boundary : problem.boundaries) {
    if (!boundary.is_open() || boundary.sampled_area == 0) continue;
    const double rate = boundary.kind == Boundary::inlet ? peak_inflow(problem, boundary, end) : 0;
    (rate > 0 ? inflow : drawn) += std::abs(rate);
    if (boundary.kind == Boundary::outlet) outlet_area += boundary.sampled_area;
    if (entry == nullptr || std::abs(rate) > largest) entry = &boundary;
    largest = std::max(largest, std::abs(rate));
  }
  if (entry == nullptr) return;
  if (outlet_area > 0) top_speed = std::abs(inflow - drawn) / outlet_area;
  inflow = std::max(inflow, drawn);
  length = problem.grid.cells[entry->face / 2] * problem.grid.spacing;
  if (inflow == 0 && pressure_drop == 0) return;

  // All the fluid passes every slice only if it leaves through the opposite face.
  const bool is_straight = std::ranges::all_of(problem.boundaries, [&](const Boundary& other) {
    if (!other.is_open() || other.sampled_area == 0) return true;
    return other.face == (entry->face ^ 1) || (other.face == entry->face && other.kind == entry->kind);
  });
  std::vector<Slice> slices = slice_fluid(problem, entry->face / 2);
  std::erase_if(slices, [](const Slice& slice) { return slice.area == 0; });
  const auto count = static_cast<double>(slices.size());
  double drop = 0;
  for (const Slice& slice : slices) {
    // Laminar friction is C viscosity / D^2, for the hydraulic diameter D.
    const double rate = (problem.grid.dimensions == 3 ? 30 : 48) * problem.viscosity *
                        std::pow(slice.perimeter / (4 * slice.area), 2);
    const double speed = inflow / (is_straight ? slice.area : std::max(slice.area, entry->sampled_area));
    friction += rate / count;
    drop += problem.density * rate * speed * length / count;
    if (is_straight) top_speed = std::max(top_speed, speed);
  }
  pressure_drop = std::max(pressure_drop, drop);
}

SoundSpeed required_sound_speed(const Problem& problem, const Passage& passage, double end) {
  SoundSpeed required;
  const auto need = [&](double speed, std::string reason) {
    if (speed > required.speed) required = {speed, std::move(reason)};
  };
  for (const Boundary& boundary : problem.boundaries) {
    constexpr double max_phase = 0.15;  // A wave of this phase across the box changes the flow by 1%.
    if (boundary.is_open() && boundary.signal)
      need(angular_frequency(sample_signal(boundary, end), end) * passage.length / max_phase,
           fmt::format("the changes of {}", boundary.table["signal"].key()));
  }
  for (const Mover& mover : problem.movers) {
    // A swing must be three times slower than the box's lowest tone.
    for (const config::Expression& component : mover.movement.displacement)
      need(angular_frequency(config::sample_in_time(component, end), end) *
               std::ranges::max(geometry::bounds_of(problem.grid).size()),
           fmt::format("the swings of {}", mover.movement.key.key()));
  }
  need(std::sqrt(passage.pressure_drop / problem.density / usual_density_range),
       fmt::format("a pressure drop of about {:.2g} Pa", passage.pressure_drop));
  if (passage.friction > 0) {
    // Pressure diffuses along a narrow duct in the time friction (2 L / pi)^2 / c^2. That must be short
    // beside the run, unless the velocity profile itself takes as long to settle.
    const double time = std::max(6 / passage.friction, end / 20);
    need(2 / std::numbers::pi * passage.length * std::sqrt(passage.friction / time),
         "the pressure to spread along this narrow passage");
  }
  return required;
}

}  // namespace slipstream::flow
