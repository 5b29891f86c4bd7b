#include "sim/models/flow/boundary/patch_schedule.hpp"

#include <algorithm>

#include "sim/models/flow/input/hydrostatics.hpp"
#include "sim/models/flow/zones/cells.hpp"

namespace slipstream::flow {
namespace {

/// Whether two levels meet on a face. A long column beyond it would turn their small mismatch into a
/// pressure.
bool meets_interface(const Problem& problem, int face) {
  return std::ranges::any_of(problem.subgrids, [&](const engine::Subgrid& box) {
    bool has_edge = false;
    for (int other = 0; other < face_count; ++other)
      has_edge = has_edge || (other / 2 != face / 2 && box.has_rim(other));
    return has_edge && !box.has_rim(face);
  });
}

/// Whether buoyancy or a zone acts at an outlet. A column beyond it would continue their gradient, and so
/// shift the pressure.
bool has_force_across(const Surroundings& around, const Boundary& outlet, const Opening& opening) {
  return around.problem.gravity[outlet.face / 2] != 0 ||
         std::ranges::any_of(opening.cells,
                             [&](const Index& cell) { return share_in_zones(around, cell) > 0; });
}

}  // namespace

PatchSchedule::PatchSchedule(const Surroundings& around, const LatticeUnits& lattice,
                             const std::vector<Opening>& openings, const LinkTable& table)
    : problem_(around.problem),
      lattice_(lattice),
      inflows_(table.inflows),
      carrying_cells_(openings.size()),
      must_reflect_(openings.size()) {
  const auto count = [&](const auto& condition) {
    return std::ranges::count_if(problem_.boundaries, [&](const Boundary& other) {
      return !openings[problem_.number(other)].cells.empty() && condition(other);
    });
  };
  has_passive_outlets_ = problem_.has(Boundary::inlet) &&
                         count([&](const Boundary& other) {
                           return other.kind == Boundary::outlet &&
                                  (other.signal || driving_pressure(other, 1) != problem_.outlet_level);
                         }) == 0;
  const bool has_corners = std::ranges::any_of(table.cells, [&](const TableCell& cell) {
    return cell.outlet < 0 && std::ranges::count(table.links_of(cell), Rule::outlet, &TableLink::rule) != 0;
  });
  for (const Boundary& outlet : problem_.boundaries) {
    const int number = problem_.number(outlet);
    const Opening& opening = openings[number];
    if (outlet.kind != Boundary::outlet || opening.cells.empty()) continue;
    must_reflect_[number] = has_force_across(around, outlet, opening);
    if (must_reflect_[number]) continue;
    // Only over a whole, connected opening does the mean pressure come out exactly as it is given.
    if (count([&](const Boundary& other) { return other.face == outlet.face; }) > 1 ||
        !is_connected(opening, around))
      continue;
    const bool faces_inlet = count([&](const Boundary& other) {
                               return other.face == (outlet.face ^ 1) && other.kind == Boundary::inlet;
                             }) > 0;
    if (!faces_inlet && outlet.sponge == 0) continue;
    // Where the outlets' pressures decide the flow, the fluid beyond them must not add to its inertia.
    const bool is_sole = count([](const Boundary& other) { return other.kind == Boundary::outlet; }) == 1;
    if (is_sole && !outlet.signal && !has_corners && !meets_interface(problem_, outlet.face))
      sole_outlet_ = number;
    if (faces_inlet || sole_outlet_ == number)
      carrying_cells_[number] = static_cast<double>(opening.cells.size());
  }
}

engine::Signals PatchSchedule::signals(const Problem& problem) {
  // Populations meet the faces half-way through a step. Its ends give the acceleration.
  engine::Signals signals{.step_fractions = {0, 0.5, 1}};
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.signal) signals.expressions.push_back(*boundary.signal);
  }
  for (const std::optional<Spin>& spin : problem.spins) {
    if (spin && spin->movement.signal) signals.expressions.push_back(*spin->movement.signal);
  }
  return signals;
}

std::vector<PatchValues<double>> PatchSchedule::at(std::int64_t step, std::span<const double> signals,
                                                   int level) const {
  std::vector<PatchValues<double>> values(inflows_.size());
  double inflow = 0;
  double rise = 0;
  bool has_drawn_out = false;
  for (std::size_t number = 0; number < values.size(); ++number) {
    values[number].value = 1;
    if (problem_.boundaries[number].signal) {
      values[number].value = signals[1];
      rise += inflows_[number] * (signals[2] - signals[0]);
      signals = signals.subspan(3);
    }
    inflow += inflows_[number] * values[number].value;
    has_drawn_out = has_drawn_out || lattice_.first_outflow_step[number].value_or(step + 1) <= step;
  }
  for (const std::optional<Spin>& spin : problem_.spins) {
    if (!spin) continue;
    values.push_back({spin->movement.signal ? signals[1] : 1});
    if (spin->movement.signal) signals = signals.subspan(3);
  }
  const Units& units = lattice_.units;
  for (const Boundary& outlet : problem_.boundaries) {
    if (outlet.kind != Boundary::outlet) continue;
    const int number = problem_.number(outlet);
    PatchValues<double>& own = values[number];
    own.value = (driving_pressure(outlet, own.value) - units.zero_pressure) / units.pressure;
    own.length = must_reflect_[number] ? 0 : outlet.sponge / problem_.grid.spacing;
    const double cells = carrying_cells_[number];
    if (has_passive_outlets_ && !has_drawn_out)
      own.backflow = 1.5;  // This makes the given pressure a total one.
    if (cells == 0) continue;
    own.convection = std::clamp(inflow / cells, 0.0, lattice_.speed / units.velocity);
    own.smoothing = 0.08 / (problem_.grid.dimensions - 1);
    if (number != sole_outlet_) continue;
    // This length damps the box's lowest tone about as fast as it can be damped.
    if (!has_drawn_out || outlet.sponge > 0) own.length = 2.5 * problem_.grid.cells[outlet.face / 2];
    own.acceleration = rise / cells;
  }
  for (PatchValues<double>& own : values) {
    own.length = std::ldexp(own.length, level);
    own.acceleration = std::ldexp(own.acceleration, -level);
  }
  return values;
}

}  // namespace slipstream::flow
