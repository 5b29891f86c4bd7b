// The flow model's kernels other than the step. They set the state, and read fields and probes.
#pragma once

#include <cmath>

#include "sim/engine/diagnostics/probes.hpp"
#include "sim/engine/output/pack.hpp"
#include "sim/models/flow/diagnostics/macroscopic_view.hpp"
#include "sim/models/flow/lbm/step.hpp"

namespace slipstream::flow {

/// The conserved moments of a cell, in lattice units and on the storage axes.
struct Conserved {
  double mass = 0;
  std::array<double, 3> momentum{};
};

/// Puts cells into equilibrium. The stress is zero already.
template <class Real>
struct Start {
  gpu::View<Real> state;
  int dimensions = 3;
  Box box;
  const Conserved* cells = nullptr;  ///< There is one entry for each cell of `box`.
  Buoyancy<Real> buoyancy;

  SLIPSTREAM_PORTABLE void operator()(const Index& cell) const {
    Conserved given = cells[box.linear_index(cell)];
    if (buoyancy.acts())
      for_each_index<3>([&](auto axis) { given.momentum[axis] += buoyancy.at(cell)[axis] / 2; });
    state(cell, mass) = static_cast<Real>(given.mass);
    for_each_index<3>([&](auto axis) {
      if (dimensions == 3 || axis != 1)
        state(cell, momentum_along(axis)) = static_cast<Real>(given.momentum[axis]);
    });
  }
};

/// The moments from sxx on.
using Stress = std::array<double, syz - sxx + 1>;

template <int Dimensions, class Real>
struct StartStress {
  gpu::View<Real> state;
  Box box;
  const Stress* cells = nullptr;  ///< There is one entry for each cell of `box`.

  SLIPSTREAM_PORTABLE void operator()(const Index& cell) const {
    for_each_moment<Dimensions>([&](int k, int component) {
      if (k >= sxx) state(cell, component) = static_cast<Real>(cells[box.linear_index(cell)][k - sxx]);
    });
  }
};

/// Replaces a step's result by the mean of the states before and after it. A sudden start beside a body
/// excites a lasting momentum whose sign alternates between cells and between steps. The mean cancels it.
template <int Dimensions, class Real>
struct HalveStep {
  Step<Dimensions, Real> step;

  SLIPSTREAM_PORTABLE void operator()(const Index& cell) const {
    const Moments<Real> before = load_moments<Dimensions>(step.in, cell);
    Moments<Real> m;
    for_each_moment<Dimensions>([&](int k, int at) { m[k] = (before[k] + step.out(cell, at)) / 2; });
    if (!step.stability.has_mark(cell, is_solid_cell)) step.stability.amend(m, before, cell);
    store_moments<Dimensions>(m, step.out, cell);
  }
};

enum class Quantity : int { velocity, pressure, speed, vorticity, q_criterion, solid };

/// Reads a quantity that needs only the cell itself.
template <class Real>
struct ReadQuantity {
  using Sample = engine::Sample;

  MacroscopicView<Real> macroscopic;
  Quantity quantity{};

  SLIPSTREAM_PORTABLE Sample operator()(const Index& cell) const {
    if (quantity == Quantity::solid) return Sample::of(macroscopic.is_solid(cell) ? 1 : 0);
    if (macroscopic.is_solid(cell)) return Sample::blank();
    if (quantity == Quantity::pressure) return Sample::of(macroscopic.pressure(cell));
    const Vector u = macroscopic.velocity(cell);
    if (quantity == Quantity::velocity) return {u, false};
    return Sample::of(std::sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]));
  }
};

/// Reads the vorticity or the Q criterion. Their many registers would slow ReadQuantity down.
template <class Real>
struct ReadGradient {
  using Sample = engine::Sample;

  MacroscopicView<Real> macroscopic;
  Quantity quantity{};

  SLIPSTREAM_PORTABLE Sample operator()(const Index& cell) const {
    if (macroscopic.is_solid(cell)) return Sample::blank();
    const std::array<Vector, 3> d = macroscopic.gradient(cell);
    if (quantity == Quantity::vorticity)
      return {{d[1][2] - d[2][1], d[2][0] - d[0][2], d[0][1] - d[1][0]}, false};
    const double stretching = d[0][0] * d[0][0] + d[1][1] * d[1][1] + d[2][2] * d[2][2];
    return Sample::of(-stretching / 2 - d[0][1] * d[1][0] - d[0][2] * d[2][0] - d[1][2] * d[2][1]);
  }
};

template <class Real>
struct ProbeReader {
  using Values = std::array<double, 4>;  ///< The velocity's components, and the pressure.

  MacroscopicView<Real> macroscopic;

  SLIPSTREAM_PORTABLE Values operator()(const engine::ProbeTerm& term) const {
    const Vector u = macroscopic.velocity(term.cell);
    return {u[0], u[1], u[2], macroscopic.pressure(term.cell)};
  }
};

}  // namespace slipstream::flow
