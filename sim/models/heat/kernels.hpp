// The heat model's kernels other than the step. They set the state, and read fields, reductions and probes.
#pragma once

#include "gpu/reductions.hpp"
#include "sim/engine/diagnostics/probes.hpp"
#include "sim/engine/output/pack.hpp"
#include "sim/models/heat/step.hpp"

namespace slipstream::heat {

/// The flux into a side is conductivity / spacing * (share * difference + gain - loss * temperature).
struct StencilCoefficients {
  int part = 0;  ///< An index into Problem::parts.
  double conductivity = 0;
  std::array<double, face_count> share{1, 1, 1, 1, 1, 1};
  std::array<double, face_count> gain{};
  std::array<double, face_count> loss{};

  auto operator<=>(const StencilCoefficients&) const =
      default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// Reads the state in SI units.
template <class Real>
struct StateView {
  gpu::View<const Real> state;
  Faces<Real> faces;
  gpu::View<const StencilId> stencil_ids;  ///< The data is null if all cells use stencil 0.
  const StencilCoefficients* stencils = nullptr;
  bool has_void = false;
  double zero = 0;
  double spacing = 1;

  SLIPSTREAM_PORTABLE StencilId kind(const Index& cell) const {
    return stencil_ids.data == nullptr ? 0 : stencil_ids(cell, 0);
  }
  SLIPSTREAM_PORTABLE bool is_void(const Index& cell) const { return has_void && stencil_ids(cell, 0) == 0; }
  SLIPSTREAM_PORTABLE double temperature(const Index& cell) const { return zero + state(cell, 0); }

  /// Returns the temperature gradient from the cell's centre towards each side, in kelvins per cell.
  SLIPSTREAM_PORTABLE Differences<double> slopes(const Index& cell) const {
    const StencilCoefficients& own = stencils[kind(cell)];
    const Differences<Real> differences = faces.differences(state, cell);
    Differences<double> result;
    for (int face = 0; face < face_count; ++face)
      result[face] = own.share[face] * differences[face] + own.gain[face] - own.loss[face] * state(cell, 0);
    return result;
  }
};

template <class Real>
struct Start {
  gpu::View<Real> state;
  Box box;
  const Real* cells = nullptr;  ///< There is one entry for each cell of `box`.

  SLIPSTREAM_PORTABLE void operator()(const Index& cell) const {
    state(cell, 0) = cells[box.linear_index(cell)];
  }
};

enum class Quantity : int { temperature, heat_flux, solid };

template <class Real>
struct ReadQuantity {
  using Sample = engine::Sample;

  StateView<Real> view;
  Quantity quantity{};
  Index axes{};  ///< The grid's axis for each storage axis.

  SLIPSTREAM_PORTABLE Sample operator()(const Index& cell) const {
    const StencilCoefficients& own = view.stencils[view.kind(cell)];
    if (quantity == Quantity::solid) return Sample::of(own.part > 0 ? 1 : 0);
    if (view.is_void(cell)) return Sample::blank();
    if (quantity == Quantity::temperature) return Sample::of(view.temperature(cell));
    const Differences<double> slopes = view.slopes(cell);
    Sample flux = Sample::of(0);
    for (int axis = 0; axis < 3; ++axis)
      flux.value[axes[axis]] =
          own.conductivity / view.spacing * (slopes[2 * axis] - slopes[2 * axis + 1]) / 2;
    return flux;
  }
};

/// Finds the min, max and sum of the state, which is the temperature minus `zero`.
template <class Real>
struct Measure {
  using Partial = gpu::MinMaxSum;

  StateView<Real> view;
  int part = 0;  ///< Only this region's cells count. If it is 0, all conducting cells count.

  SLIPSTREAM_PORTABLE Partial operator()(const Index& cell) const {
    const double value = view.state(cell, 0);
    const bool counts = part == 0 ? !view.is_void(cell) : view.stencils[view.kind(cell)].part == part;
    return counts ? Partial{value, value, value} : Partial{};
  }
};

/// The temperature is linear from a cell's centre to each side. So a probe's value is the cell's temperature
/// plus a weighted sum of its slopes.
template <class Real>
struct ProbeReader {
  using Values = std::array<double, 1>;

  StateView<Real> view;

  /// A term's variant is the side whose slope it takes, or `face_count` for the temperature.
  SLIPSTREAM_PORTABLE Values operator()(const engine::ProbeTerm& term) const {
    return {term.variant == face_count ? view.temperature(term.cell) : view.slopes(term.cell)[term.variant]};
  }
};

}  // namespace slipstream::heat
