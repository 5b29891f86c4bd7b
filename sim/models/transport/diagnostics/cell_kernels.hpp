// The kernels that set a scalar's cells, and read them for fields, reductions and probes.
#pragma once

#include "sim/engine/diagnostics/probes.hpp"
#include "sim/engine/output/pack.hpp"
#include "sim/models/transport/scheme/listed_cells.hpp"

namespace slipstream::transport {

template <class Real>
struct Start {
  gpu::View<Real> state;
  int scalar = 0;
  Box box;
  const Real* cells = nullptr;  ///< There is one entry for each cell of `box`.

  SLIPSTREAM_PORTABLE void operator()(const Index& cell) const {
    state(cell, scalar) = cells[box.linear_index(cell)];
  }
};

/// Reads a scalar in its own unit.
template <class Real>
struct ReadScalar {
  using Values = std::array<double, 1>;

  gpu::View<const Real> state;
  gpu::View<const Kind> kinds;
  Kind absent = kind::inert;  ///< The scalar does not exist in a cell that has this bit.
  double zero = 0;
  gpu::View<const std::uint8_t> marks;

  SLIPSTREAM_PORTABLE engine::Sample operator()(const Index& cell) const {
    return (kinds(cell, 0) & absent) != 0 || flow::has_mark(marks, cell, flow::is_covered_cell)
               ? engine::Sample::blank()
               : engine::Sample::of(zero + state(cell, 0));
  }
  SLIPSTREAM_PORTABLE Values operator()(const engine::ProbeTerm& term) const {
    return {zero + state(term.cell, 0)};
  }
};

/// Reads the heat that conduction and the eddies carry: along each axis, the mean of the two sides.
template <int Dimensions, class Real>
struct ReadHeatFlux {
  Listing<Dimensions, Real> listing;
  Index axes{};  ///< The grid's axis for each storage axis.
  double unit = 1;

  SLIPSTREAM_PORTABLE engine::Sample operator()(const Index& cell) const {
    if (kind::is_inert(listing.step.kinds(cell, 0))) return engine::Sample::blank();
    const Sides<Real> gains = gains_of(cell);
    engine::Sample flux = engine::Sample::of(0);
    for (int axis = 0; axis < 3; ++axis)
      flux.value[axes[axis]] = unit * (gains[2 * axis] - gains[2 * axis + 1]) / 2;
    return flux;
  }

 private:
  SLIPSTREAM_PORTABLE_CALL Sides<Real> gains_of(Index cell) const {
    const Step<Dimensions, Real>& step = listing.step;
    const Kind kind = step.kinds(cell, 0);
    const auto viscosity = [&](const Index& at) {
      return listing.eddy_viscosity(at, flow::load_moments<Dimensions>(step.moments, at));
    };
    Sides<Real> gains = step.differences(cell, kind::is_fluid(kind) ? kind : 0);
    for (int side = 0; side < face_count; ++side) {
      const Index next = step.beyond(cell, side);
      if (!kind::are_alike(kind, step.kinds(next, 0))) gains[side] = 0;
      if (gains[side] != 0)
        gains[side] *= kind::is_fluid(kind) ? step.fluid.conductance(viscosity(cell), viscosity(next))
                                            : step.part_of(kind).conductivity;
    }
    const int entry = (kind & kind::listed) != 0 ? listing.find(cell) : -1;
    for (std::uint32_t at = entry < 0 ? 0 : listing.cells[entry].first;
         entry >= 0 && at < listing.cells[entry].end; ++at) {
      if (const Contact<Real> contact = listing.contacts[at]; contact.is_at_closed_side())
        gains[contact.side] = listing.conduct(cell, contact).gain;
    }
    return gains;
  }
};

/// The range and the sum of a state. Zeros stand for no cells.
struct Extent {
  double volume = 0;
  double sum = 0;
  double min = 0;
  double max = 0;

  SLIPSTREAM_PORTABLE void add(const Extent& other) {
    if (other.volume == 0) return;
    if (volume == 0 || other.min < min) min = other.min;
    if (volume == 0 || other.max > max) max = other.max;
    volume += other.volume;
    sum += other.sum;
  }

  double mean() const { return volume > 0 ? sum / volume : 0; }
};

/// Volumes and gains are in the lattice units of level 0.
struct CellSums {
  Extent fluid;
  Extent solids;
  double sources = 0;
  double gross_sources = 0;
  double overloaded = 0;  ///< The volume in which the step is too long for the flow.
  double fluid_squares = 0;

  SLIPSTREAM_PORTABLE void add(const CellSums& other) {
    fluid.add(other.fluid);
    solids.add(other.solids);
    sources += other.sources;
    gross_sources += other.gross_sources;
    overloaded += other.overloaded;
    fluid_squares += other.fluid_squares;
  }

  Extent all() const {
    Extent both = fluid;
    both.add(solids);
    return both;
  }
};

template <int Dimensions, class Real>
struct MeasureCells {
  using Partial = CellSums;
  static constexpr bool is_large = true;

  Step<Dimensions, Real> step;
  Kind absent = kind::inert;
  double cell_area = 1;
  double cell_volume = 1;
  gpu::View<const std::uint8_t> marks;

  SLIPSTREAM_PORTABLE CellSums operator()(const Index& cell) const {
    const Kind kind = step.kinds(cell, 0);
    if ((kind & (absent | kind::foreign)) != 0 || flow::has_mark(marks, cell, flow::is_covered_cell))
      return {};
    const double value = step.in(cell, 0);
    const Extent own{cell_volume, cell_volume * value, value, value};
    const double source = cell_area * step.source(cell, step.part_of(kind));
    if (!kind::is_fluid(kind)) return {{0, 0, 0, 0}, own, source, std::abs(source), 0, 0};
    Real load = 0;
    for_each_side<Dimensions>([&](auto side) {
      load += std::abs(step.moments(cell, flow::momentum_along(side / 2))) + step.fluid.diffusivity;
    });
    return {own,
            {0, 0, 0, 0},
            source,
            std::abs(source),
            step.fluid.duration * load > Real(1.05) ? cell_volume : 0,
            own.sum * value};
  }
};

template <class Real>
struct MeasureBody {
  using Partial = Extent;

  gpu::View<const Real> state;
  gpu::View<const Kind> kinds;
  int part = 0;
  double cell_volume = 1;

  SLIPSTREAM_PORTABLE Extent operator()(const Index& cell) const {
    const Kind kind = kinds(cell, 0);
    const double value = state(cell, 0);
    const double volume =
        kind::part_of(kind) == part && (kind & (kind::inert | kind::foreign)) == 0 ? cell_volume : 0;
    return {volume, volume * value, value, value};
  }
};

}  // namespace slipstream::transport
