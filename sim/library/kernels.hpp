// The kernels that the library runs on users' arrays, whatever their type.
#pragma once

#include <cmath>

#include "gpu/reductions.hpp"
#include "sim/engine/diagnostics/bounds_monitor.hpp"
#include "sim/engine/output/pack.hpp"
#include "slipstream/model.hpp"

namespace slipstream::library {

using detail::Element;

/// An array of a slab. Cells are on the storage axes.
struct Values {
  void* data = nullptr;  ///< Null stands for zeros.
  Element element = Element::float32;
  int first_plane = 0;
  gpu::Strides strides;

  template <class Value>
  SLIPSTREAM_PORTABLE Value& at(const gpu::Index& cell) const {
    return gpu::View<Value>{static_cast<Value*>(data), first_plane, strides}(cell, 0);
  }

  SLIPSTREAM_PORTABLE double operator()(const gpu::Index& cell) const {
    if (data == nullptr) return 0;
    if (element == Element::float32) return at<float>(cell);
    return element == Element::float64 ? at<double>(cell) : at<std::int32_t>(cell);
  }

  SLIPSTREAM_PORTABLE void set(const gpu::Index& cell, double value) const {
    if (element == Element::float32) at<float>(cell) = static_cast<float>(value);
    if (element == Element::float64) at<double>(cell) = value;
    if (element == Element::int32)
      at<std::int32_t>(cell) = static_cast<std::int32_t>(std::clamp(std::round(value), -0x1p31, 0x1p31 - 1));
  }
};

struct ReadComponents {
  std::array<Values, 3> components;

  SLIPSTREAM_PORTABLE engine::Sample operator()(const gpu::Index& cell) const {
    return {{components[0](cell), components[1](cell), components[2](cell)}, false};
  }
};

/// It also reports a value that is not finite, if the watch is on.
struct Measure {
  using Partial = gpu::MinMaxSum;

  Values values;
  engine::BoundsMonitor bounds{};

  SLIPSTREAM_PORTABLE Partial operator()(const gpu::Index& cell) const {
    const double value = values(cell);
    if (!std::isfinite(value) && bounds.is_on()) bounds.report_divergence(cell);
    return {value, value, value};
  }
};

struct ApplyGuards {
  Values values;
  engine::BoundsMonitor bounds;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& cell) const {
    const double value = values(cell);
    if (!std::isfinite(value)) return bounds.report_divergence(cell);
    const double allowed = bounds.guard(cell, value);
    if (allowed == value) return;
    values.set(cell, allowed);
    if ((values(cell) - allowed) * (value - allowed) <= 0) return;
    // Rounding has left it outside the limit.
    const int inwards = value > allowed ? -1 : 1;
    values.set(cell, values.element == Element::int32 ? values(cell) + inwards
                                                      : allowed + inwards * std::abs(allowed) * 0x1p-24);
  }
};

struct Compare {
  using Partial = gpu::Max;

  Values values;
  Values reference;
  bool renews = true;

  SLIPSTREAM_PORTABLE Partial operator()(const gpu::Index& cell) const {
    const double before = reference(cell);
    if (renews) reference.set(cell, values(cell));
    return {std::abs(values(cell) - before)};
  }
};

/// One of the cells from which a probe is interpolated.
struct ProbeCell {
  int place = 0;  ///< Among those of all probes.
  gpu::Index cell{};
};

/// Runs over those of a slab, along the first axis.
struct ReadProbeCells {
  Values values;
  const ProbeCell* cells = nullptr;
  double* target = nullptr;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& at) const {
    target[cells[at[0]].place] = values(cells[at[0]].cell);
  }
};

}  // namespace slipstream::library
