#include "sim/models/flow/host_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "config/error.hpp"
#include "gpu/cpu/parallel_vectors.hpp"
#include "sim/geometry/voxels/plane_samples.hpp"
#include "sim/models/flow/boundary/walls.hpp"
#include "sim/models/flow/input/initial_rows.hpp"

namespace slipstream::flow {
namespace {

/// `marks` are those of a part of a row in memory, which starts at `cell`.
void mark_foreign_cells(const Problem& problem, Index cell, std::span<std::uint8_t> marks) {
  for (std::uint8_t& mark : marks) {
    if (!problem.owns(cell)) mark |= is_foreign_cell;
    ++cell[problem.layout.axes[0]];
  }
}

}  // namespace

void evaluate_initial_state(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                            const Box& box, std::span<Conserved> cells) {
  const Units& units = lattice.units;
  const engine::Layout& layout = problem.layout;
  const Index stored_axes = layout.to_grid(Index{0, 1, 2});
  const std::vector<std::uint8_t>& solid = domain.around.voxels.solid();
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    const config::Rows rows = geometry::rows_of(problem.grid, layout.to_grid(share), layout.axes[0]);
    InitialRows row(problem, rows);
    double max_speed_squared = 0;
    double max_mass = 0;
    gpu::for_each_cell(geometry::row_heads(share), [&](const Index& head) {
      row.move_to(layout.to_grid(head));
      const std::uint64_t first = problem.grid.number(layout.to_grid(head));
      const std::span<Conserved> states = cells.subspan(box.linear_index(head), share.extent(0));
      for (int index = 0; index < std::ssize(states); ++index) {
        if (!solid.empty() && solid[first + index * rows.cell_step] != 0) {
          states[index] = {};
          continue;
        }
        const Point u = row.velocity(index);
        max_speed_squared = std::max(max_speed_squared, dot(u, u));
        Conserved& state = states[index];
        for (int axis = 0; axis < 3; ++axis)
          state.momentum[stored_axes[axis]] = u[axis] / units.velocity + lattice.force[axis] / 2;
        state.mass = (row.pressure(index) - units.zero_pressure) / units.pressure;
        max_mass = std::max(max_mass, std::abs(state.mass));
      }
    });
    require_stable(problem, lattice, problem.initial_velocity.source, std::sqrt(max_speed_squared));
    const double driven = driven_speed(problem, max_mass * units.pressure);
    if (driven > lattice_speed::stable * units.velocity && !problem.is_creeping) {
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
  const std::vector<Box> samples = geometry::sample_planes(problem.layout);
  auto cells = gpu::cpu::long_vector<Conserved>(std::ranges::max(samples, {}, &Box::cells).cells());
  for (const Box& planes : samples) evaluate_initial_state(problem, lattice, domain, planes, cells);
}

bool has_marks(const Problem& problem) {
  return !problem.bodies.empty() || !problem.is_passive() || problem.subgrids.size() > 1 ||
         problem.treats_walls();
}

std::vector<std::uint8_t> mark_table(const Problem& problem, const Domain& domain, const Box& slab) {
  if (!has_marks(problem)) return {};
  const geometry::Voxels& voxels = domain.around.voxels;
  const Box box = slab.with_range(2, slab.low[2] - 1, slab.high[2] + 1);
  const Box padded = box.with_range(0, 0, problem.layout.pitch);
  std::vector<std::uint8_t> table = gpu::cpu::long_vector<std::uint8_t>(padded.cells());
  Index along{};
  along[problem.layout.axes[0]] = 1;
  const std::uint64_t step = problem.grid.number(along);
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    // The planes are the inner loop, since neighbouring planes may share the cache lines of `voxels`.
    for (int y = share.low[1]; y < share.high[1]; ++y) {
      gpu::for_each_cell(geometry::row_heads(share.with_range(1, y, y + 1)), [&](const Index& head) {
        const std::optional<Index> cell = voxels.wrap(problem.layout.to_grid(head));
        if (!cell) return;
        const std::span<std::uint8_t> marks =
            std::span(table).subspan(padded.linear_index(head), share.extent(0));
        if (!voxels.solid().empty()) {
          const std::uint8_t* solid = &voxels.solid()[problem.grid.number(*cell)];
          for (std::size_t x = 0; x < marks.size(); ++x) marks[x] = solid[x * step] != 0 ? is_solid_cell : 0;
        }
        if (problem.subgrids.size() > 1) mark_foreign_cells(problem, *cell, marks);
      });
    }
  });
  return table;
}

std::vector<double> relaxation_table(const Problem& subgrid, const LatticeUnits& lattice, int axis,
                                     std::int64_t step) {
  const Problem& problem = subgrid.whole();
  const int finer = 1 << subgrid.subgrid().level;
  // At the outlet this makes the cell Reynolds number of level 0 about 1, so that no eddy gets there.
  const double max = 3 * finer * lattice.speed / lattice.units.velocity;
  const double suction_layer = 6 * finer;
  const int cells = subgrid.layout.size[axis];
  const int offset = subgrid.subgrid().offset[problem.layout.axes[axis]];
  std::vector<double> table(cells + Relaxation<double>::padding, axis == 0 ? lattice.relaxation_time : 0);
  for (const int face : {2 * axis, 2 * axis + 1}) {
    const auto ramp = [&](double thickness, double height) {
      for (int cell = 0; cell < cells; ++cell) {
        const int depth =
            face % 2 == 0 ? offset + cell : problem.layout.size[axis] * finer - 1 - offset - cell;
        if (depth + 0.5 < thickness) table[cell] += height * std::pow(1 - (depth + 0.5) / thickness, 2);
      }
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
    ramp(sponge / subgrid.grid.spacing, max);
    // Where an inlet draws fluid out, a thin boundary layer forms. Extra viscosity lets the grid resolve it.
    if (draws_out) ramp(suction_layer, std::max(0.0, max + 0.5 - lattice.relaxation_time));
  }
  return table;
}

}  // namespace slipstream::flow
