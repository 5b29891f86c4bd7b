#include "sim/models/flow/host_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "config/error.hpp"
#include "gpu/cpu/parallel.hpp"
#include "sim/geometry/voxels/plane_samples.hpp"
#include "sim/models/flow/boundary/walls.hpp"

namespace slipstream::flow {

void evaluate_initial_state(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                            const Box& box, std::span<Conserved> cells) {
  const Units& units = lattice.units;
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    VectorEvaluator velocity(problem.initial_velocity, problem.seed);
    StartingPressure pressure(problem);
    double fastest = 0;
    double max_mass = 0;
    gpu::for_each_cell(share, [&](const Index& stored) {
      const Index cell = problem.layout.to_grid(stored);
      cells[box.linear_index(stored)] = {};
      if (domain.around.voxels.is_solid(cell)) return;
      const Point position = problem.grid.centre(cell);
      const std::uint64_t number = problem.grid.number(cell);
      Point u = velocity(position, number);
      fastest = std::max(fastest, length(u));
      for (int axis = 0; axis < 3; ++axis) u[axis] = u[axis] / units.velocity + lattice.force[axis] / 2;
      const double excess = (pressure(cell) - units.zero_pressure) / units.pressure;
      max_mass = std::max(max_mass, std::abs(excess));
      cells[box.linear_index(stored)] = {excess, problem.layout.to_storage(u)};
    });
    require_stable(problem, lattice, problem.initial_velocity.source, fastest);
    const double driven = driven_speed(problem, max_mass * units.pressure);
    if (driven > lattice_speed::stable * units.velocity) {
      problem.root["initial"]["pressure"].fail(
          fmt::format("varies too much for a stable step; {}", shorter_step(problem, 2 * driven)));
    }
  });
}

std::size_t wall_momentum_count(const Problem& problem, const Box& slab, int face) {
  const Boundary* boundary = problem.stored_face(face);
  if (boundary == nullptr || !boundary->velocity || !problem.is_plain(boundary->face)) return 0;
  return face_cells(problem.layout.size, slab, face).cells() * links_a_face(problem.grid.dimensions);
}

std::vector<double> evaluate_wall_momentum(const LatticeUnits& lattice, const Domain& domain, const Box& slab,
                                           int face) {
  const Problem& problem = domain.around.problem;
  WallMomentum momentum(domain.around, lattice);
  std::vector<double> terms;
  gpu::for_each_cell(face_cells(problem.layout.size, slab, face), [&](const Index& stored) {
    const Index cell = problem.layout.to_grid(stored);
    for (int number = 0; number < neighbours; ++number) {
      if (!in_lattice(problem.grid.dimensions, neighbour(number)) ||
          (entry_faces(neighbour(number)) >> face & 1) == 0)
        continue;
      terms.push_back(
          domain.around.voxels.is_solid(cell)
              ? 0
              : momentum.of_wall(*problem.stored_face(face), cell, domain.around.cuts.directions[number]));
    }
  });
  return terms;
}

void try_expressions(const Problem& problem, const LatticeUnits& lattice, const Domain& domain) {
  const Box all{{}, problem.layout.size};
  for (int face = 0; face < face_count; ++face) {
    if (wall_momentum_count(problem, all, face) > 0 && problem.stored_face(face)->velocity->varies())
      evaluate_wall_momentum(lattice, domain, all, face);
  }
  if (!problem.initial_velocity.varies() && !(problem.initial_pressure && problem.initial_pressure->varies()))
    return;
  for (const Box& planes : geometry::sample_planes(problem.layout)) {
    std::vector<Conserved> cells(planes.cells());
    evaluate_initial_state(problem, lattice, domain, planes, cells);
  }
}

std::vector<std::uint8_t> mark_table(const Problem& problem, const Domain& domain, const Box& slab) {
  if (problem.bodies.empty()) return {};
  const geometry::Voxels& voxels = domain.around.voxels;
  const Box box = slab.with_range(2, slab.low[2] - 1, slab.high[2] + 1);
  std::vector<std::uint8_t> table(box.cells());
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    gpu::for_each_cell(share, [&](const Index& stored) {
      const std::optional<Index> cell = voxels.wrap(problem.layout.to_grid(stored));
      table[box.linear_index(stored)] = cell && voxels.is_solid(*cell) ? is_solid_cell : 0;
    });
  });
  for (const TableCell& entry : domain.table.stepped_in(slab))
    table[box.linear_index(entry.cell)] |= is_boundary_cell;
  return table;
}

std::vector<double> relaxation_table(const Problem& problem, const LatticeUnits& lattice, int axis,
                                     std::int64_t step) {
  // At the outlet this makes the cell Reynolds number about 1, so that no eddy gets there.
  const double max = 3 * lattice.speed / lattice.units.velocity;
  constexpr double suction_layer = 6;
  const int cells = problem.layout.size[axis];
  std::vector<double> table(cells + Relaxation<double>::padding, axis == 0 ? lattice.relaxation_time : 0);
  for (const int face : {2 * axis, 2 * axis + 1}) {
    const auto ramp = [&](double thickness, double height) {
      for (int depth = 0; depth + 0.5 < thickness && depth < cells; ++depth)
        table[face % 2 == 0 ? depth : cells - 1 - depth] +=
            height * std::pow(1 - (depth + 0.5) / thickness, 2);
    };
    double sponge = 0;
    bool draws_out = false;
    for (const Boundary& boundary : problem.boundaries) {
      if (boundary.face != problem.layout.grid_face(face)) continue;
      sponge = std::max(sponge, boundary.sponge);
      // The layer spans the whole face, so a small patch in a wall does without it.
      if (boundary.sampled_area >= problem.boundaries[boundary.face].sampled_area)
        draws_out =
            draws_out || lattice.first_outflow_step[problem.number(boundary)].value_or(step + 1) <= step;
    }
    ramp(sponge / problem.grid.spacing, max);
    // Where an inlet draws fluid out, a thin boundary layer forms. Extra viscosity lets the grid resolve it.
    if (draws_out) ramp(suction_layer, std::max(0.0, max + 0.5 - lattice.relaxation_time));
  }
  return table;
}

}  // namespace slipstream::flow
