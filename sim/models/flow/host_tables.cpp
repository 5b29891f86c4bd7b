#include "sim/models/flow/host_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "config/error.hpp"
#include "gpu/cpu/parallel.hpp"
#include "sim/geometry/voxels/plane_samples.hpp"
#include "sim/models/flow/boundary/walls.hpp"

namespace slipstream::flow {
namespace {

struct Crossing {
  Point position{};
  /// On an edge of the box, only the velocity through the face counts. Otherwise a sliding lid would drive a
  /// cavity too hard.
  bool on_edge = false;
};

/// Finds where the link that brings direction `c` to `cell` crosses a face of `axis`, all on the grid's axes.
Crossing find_crossing(const Problem& problem, const Index& cell, const Index& c, int axis) {
  const engine::Grid& grid = problem.grid;
  Crossing crossing;
  for (int along = 0; along < grid.dimensions; ++along) {
    double cells = cell[along] + 0.5 - 0.5 * c[along];
    if (along != axis && (cells == 0 || cells == grid.cells[along])) {
      const Boundary::Kind kind = problem.faces[2 * along + (cells == 0 ? 0 : 1)].kind;
      crossing.on_edge = kind != Boundary::periodic && kind != Boundary::outlet;
      // Both ends of a periodic axis are one point, and must get one velocity, or mass would leak.
      if (kind == Boundary::periodic) cells = 0;
    }
    crossing.position[along] = grid.origin[along] + cells * grid.spacing;
  }
  return crossing;
}

}  // namespace

void evaluate_initial_state(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                            const Box& box, std::span<Conserved> cells) {
  const Units& units = lattice.units;
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    VectorEvaluator velocity(problem.initial_velocity, problem.seed);
    config::Evaluator pressure(problem.initial_pressure, problem.seed);
    double fastest = 0;
    double max_mass = 0;
    gpu::for_each_cell(share, [&](const Index& stored) {
      const Index cell = problem.layout.to_grid(stored);
      cells[box.linear_index(stored)] = {};
      if (domain.voxels.is_solid(cell)) return;
      const Point position = problem.grid.centre(cell);
      const std::uint64_t number = problem.grid.number(cell);
      Point u = velocity(position, number);
      fastest = std::max(fastest, length(u));
      for (int axis = 0; axis < 3; ++axis) u[axis] = u[axis] / units.velocity + lattice.force[axis] / 2;
      const double excess =
          (problem.starting_pressure(pressure, cell) - units.zero_pressure) / units.pressure;
      max_mass = std::max(max_mass, std::abs(excess));
      cells[box.linear_index(stored)] = {excess, problem.layout.to_storage(u)};
    });
    require_stable(problem, lattice, problem.initial_velocity.source, fastest);
    const double driven = driven_speed(problem, max_mass * units.pressure);
    if (driven > lattice_speed::stable * units.velocity) {
      problem.initial_pressure.source().fail(
          fmt::format("varies too much for a stable step; {}", shorter_step(problem, 2 * driven)));
    }
  });
}

std::size_t wall_momentum_count(const Problem& problem, const Box& slab, int face) {
  const Boundary* boundary = problem.stored_face(face);
  if (boundary == nullptr || !boundary->velocity) return 0;
  return face_cells(problem.layout.size, slab, face).cells() * links_a_face(problem.grid.dimensions);
}

std::vector<double> evaluate_wall_momentum(const Problem& problem, const LatticeUnits& lattice,
                                           const Domain& domain, const Box& slab, int face) {
  const engine::Layout& layout = problem.layout;
  const int dimensions = problem.grid.dimensions;
  const int axis = layout.axes[face / 2];
  const Boundary& boundary = *problem.stored_face(face);
  VectorEvaluator velocity(boundary.velocity.value(), problem.seed);
  std::vector<double> wall_momentum;
  double fastest = 0;
  gpu::for_each_cell(face_cells(layout.size, slab, face), [&](const Index& stored) {
    const Index cell = layout.to_grid(stored);
    for (int number = 0; number < neighbours; ++number) {
      if (!in_lattice(dimensions, neighbour(number)) || (entry_faces(neighbour(number)) >> face & 1) == 0)
        continue;
      const Index c = layout.to_grid(neighbour(number));
      const Crossing crossing = find_crossing(problem, cell, c, axis);
      const bool is_still =
          domain.voxels.is_solid(cell) || (crossing.on_edge && boundary.kind == Boundary::wall);
      const Point u = [&] {
        try {
          return is_still ? Point{} : velocity(crossing.position, problem.grid.number(cell));
        } catch (const config::InputError&) {
          // A diagonal link may cross the face in or beyond a wall, where a profile need not be finite.
          if (length_squared(c) == 1) throw;
          return Point{};
        }
      }();
      fastest = std::max(fastest, length(u));
      double c_u = 0;
      for (int along = 0; along < 3; ++along) {
        if (along == axis ? boundary.kind == Boundary::inlet : !crossing.on_edge) c_u += c[along] * u[along];
      }
      wall_momentum.push_back(6 * weight(dimensions, neighbour(number)) * c_u / lattice.units.velocity);
    }
  });
  require_stable(problem, lattice, boundary.velocity->source, fastest);
  return wall_momentum;
}

void try_expressions(const Problem& problem, const LatticeUnits& lattice, const Domain& domain) {
  const Box all{{}, problem.layout.size};
  for (int face = 0; face < face_count; ++face) {
    if (wall_momentum_count(problem, all, face) > 0 && problem.stored_face(face)->velocity->varies())
      evaluate_wall_momentum(problem, lattice, domain, all, face);
  }
  if (!problem.initial_velocity.varies() && !problem.initial_pressure.varies()) return;
  for (const Box& planes : geometry::sample_planes(problem.layout)) {
    std::vector<Conserved> cells(planes.cells());
    evaluate_initial_state(problem, lattice, domain, planes, cells);
  }
}

unsigned walls_beside(const Problem& problem, const Index& cell) {
  Walls<double> walls{.size = problem.layout.size};
  for (int face = 0; face < face_count; ++face) {
    const Boundary* boundary = problem.stored_face(face);
    if (boundary != nullptr && boundary->bounces()) walls.faces |= 1U << face;
  }
  return walls.beside(0, cell[0]) | walls.beside(1, cell[1]) | walls.beside(2, cell[2]);
}

std::vector<double> relaxation_table(const Problem& problem, const LatticeUnits& lattice, int axis,
                                     std::int64_t step) {
  // At the outlet this makes the cell Reynolds number about 1, so that no eddy gets there.
  const double max = 3 * lattice.speed / lattice.units.velocity;
  constexpr double suction_layer = 6;
  const int cells = problem.layout.size[axis];
  std::vector<double> table(cells + Relaxation<double>::padding, axis == 0 ? lattice.relaxation_time : 0);
  for (const int face : {2 * axis, 2 * axis + 1}) {
    const Boundary* boundary = problem.stored_face(face);
    if (boundary == nullptr) continue;
    const auto ramp = [&](double thickness, double height) {
      for (int depth = 0; depth + 0.5 < thickness && depth < cells; ++depth)
        table[face % 2 == 0 ? depth : cells - 1 - depth] +=
            height * std::pow(1 - (depth + 0.5) / thickness, 2);
    };
    ramp(boundary->sponge / problem.grid.spacing, max);
    // Where an inlet draws fluid out, a thin boundary layer forms. Extra viscosity lets the grid resolve it.
    if (lattice.first_outflow_step[problem.layout.grid_face(face)].value_or(step + 1) <= step)
      ramp(suction_layer, std::max(0.0, max + 0.5 - lattice.relaxation_time));
  }
  return table;
}

double outlet_stiffness(const Problem& problem, const Boundary& outlet) {
  // A softer outlet lets sound out. Its pressure then holds one sponge thickness beyond the face.
  return 1 / (0.5 + outlet.sponge / problem.grid.spacing);
}

std::vector<double> face_values(const Problem& problem, const LatticeUnits& lattice,
                                std::span<const double> signals) {
  std::vector<double> values(face_count);
  std::size_t next_signal = 0;
  for (int face = 0; face < face_count; ++face) {
    const Boundary* boundary = problem.stored_face(face);
    if (boundary == nullptr) continue;
    const double factor = boundary->signal && !signals.empty() ? signals[next_signal++] : 1;
    values[face] = boundary->kind == Boundary::outlet
                       ? (factor * boundary->pressure - lattice.units.zero_pressure) / lattice.units.pressure
                       : factor;
  }
  return values;
}

}  // namespace slipstream::flow
