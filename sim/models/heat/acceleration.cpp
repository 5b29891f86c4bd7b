#include "sim/models/heat/acceleration.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/models/conduction/reach.hpp"
#include "sim/models/heat/tables.hpp"

namespace slipstream::heat {
namespace {

void add_cell(const Problem& problem, const Domain& domain, const Index& cell, conduction::Damping& damping,
              conduction::Reach& reach) {
  const int part = domain.parts.of(cell);
  conduction::Damping::Region& region = damping.regions[part];
  if (region.conductivity == 0) return;
  ++region.volume;
  for (const double side : {0.0, 1.0}) region.bounds.add({cell[0] + side, cell[1] + side, cell[2] + side});
  if (problem.bodies.empty()) return;
  const auto& losses = domain.stencils[domain.stencil_ids[problem.grid.number(cell)]].loss;
  region.to_fixed += region.conductivity * std::reduce(losses.begin(), losses.end());
  if (std::ranges::max(losses) > 0) reach.add(cell);
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    Index beyond = cell;
    ++beyond[axis];
    const int other = domain.parts.of(domain.parts.space.wrap(beyond).value_or(cell));
    const double conductivity = damping.regions[other].conductivity;
    if (other != part && conductivity > 0)
      damping.connect(part, other, 2 / (1 / region.conductivity + 1 / conductivity));
  }
}

void add_face(const Problem& problem, const Domain& domain, int face, conduction::Damping& damping,
              conduction::Reach& reach) {
  const Box all{{}, problem.layout.size};
  const std::vector<Exchange> table = face_table(problem, domain, all, face);
  if (table.empty()) return;
  auto exchange = table.begin();
  gpu::for_each_cell(engine::face_cells(all.high, all, face), [&](const Index& stored) {
    conduction::Damping::Region& region = damping.regions[domain.parts.of(problem.layout.to_grid(stored))];
    region.to_fixed += region.conductivity * exchange->loss;
    if (exchange->loss > 0) reach.add(problem.layout.to_grid(stored));
    ++exchange;
  });
}

}  // namespace

std::vector<Acceleration> plan_acceleration(const Problem& problem, const Domain& domain) {
  conduction::Damping damping(problem.parts.size());
  conduction::Reach reach(problem.grid.box());
  for (std::size_t part = 0; part < problem.parts.size(); ++part)
    damping.regions[part].conductivity = problem.parts[part].material.conductivity;
  gpu::for_each_cell(problem.grid.box(),
                     [&](const Index& cell) { add_cell(problem, domain, cell, damping, reach); });
  for (int face = 0; face < face_count; ++face) add_face(problem, domain, face, damping, reach);
  const auto conducting_part = [&](const Index& cell) {
    return problem.parts[domain.parts.of(cell)].is_void() ? -1 : domain.parts.of(cell);
  };
  reach.spread([&](const Index& cell, int side) {
    Index beyond = cell;
    beyond[side / 2] += side % 2 * 2 - 1;
    const std::optional<Index> next = domain.parts.space.wrap(beyond);
    return next && conducting_part(cell) >= 0 && conducting_part(*next) >= 0 ? next : std::nullopt;
  });
  if (const int part = reach.find_cut_off(problem.parts.size(), conducting_part); part >= 0) {
    problem.root["time"]["accelerate"].fail(fmt::format(
        "cannot work, since no temperature or convection acts on all of {}, whose final state therefore "
        "depends on the heat that it holds; remove it",
        part == 0 ? "the box" : problem.bodies[part - 1].table.key()));
  }
  const double diffusivity = conduction::accelerated_diffusivity(problem.grid.dimensions);
  const double unit = problem.grid.spacing * problem.grid.spacing / problem.clock.time_step;
  std::vector<Acceleration> plan;
  for (const double rate : damping.rates(diffusivity)) {
    const MaterialRegion& part = problem.parts[plan.size()];
    plan.push_back({part.is_void() ? 0 : diffusivity * unit / part.material.diffusivity(), std::exp(-rate)});
  }
  return plan;
}

}  // namespace slipstream::heat
