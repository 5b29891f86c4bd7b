// The kernels that the library runs on users' arrays, whatever their type.
#pragma once

#include <cmath>

#include "gpu/reductions.hpp"
#include "sim/engine/contract/field.hpp"
#include "sim/engine/diagnostics/bounds_monitor.hpp"
#include "sim/engine/diagnostics/probes.hpp"
#include "sim/engine/output/pack.hpp"

namespace slipstream::library {

/// One of a slab's arrays, with its element type chosen at run time. Cells are on the storage axes.
struct FieldValues {
  void* data = nullptr;  ///< Null stands for zeros.
  engine::Element element = engine::Element::float32;
  int first_plane = 0;
  gpu::Strides strides;
  int period = 0;

  template <class Value>
  SLIPSTREAM_PORTABLE Value& at(const gpu::Index& cell) const {
    return gpu::View<Value>{static_cast<Value*>(data), first_plane, strides, period}(cell, 0);
  }

  SLIPSTREAM_PORTABLE double operator()(const gpu::Index& cell) const {
    if (data == nullptr) return 0;
    if (element == engine::Element::float32) return at<float>(cell);
    return element == engine::Element::float64 ? at<double>(cell) : at<std::int32_t>(cell);
  }

  SLIPSTREAM_PORTABLE void set(const gpu::Index& cell, double value) const {
    if (element == engine::Element::float32) at<float>(cell) = static_cast<float>(value);
    if (element == engine::Element::float64) at<double>(cell) = value;
    if (element == engine::Element::int32)
      at<std::int32_t>(cell) = static_cast<std::int32_t>(std::clamp(std::round(value), -0x1p31, 0x1p31 - 1));
  }
};

struct ReadComponents {
  std::array<FieldValues, 3> components;

  SLIPSTREAM_PORTABLE engine::Sample operator()(const gpu::Index& cell) const {
    return {{components[0](cell), components[1](cell), components[2](cell)}, false};
  }
};

/// Reduces an array to its min, max and sum. If `bounds` is on, it also reports a value that is not finite.
struct Measure {
  using Partial = gpu::MinMaxSum;

  FieldValues values;
  engine::BoundsMonitor bounds{};

  SLIPSTREAM_PORTABLE Partial operator()(const gpu::Index& cell) const {
    const double value = values(cell);
    if (!std::isfinite(value) && bounds.is_on()) bounds.report_divergence(cell);
    return {value, value, value};
  }
};

struct ProbeReader {
  using Values = std::array<double, 1>;

  FieldValues field;

  SLIPSTREAM_PORTABLE Values operator()(const engine::ProbeTerm& term) const { return {field(term.cell)}; }
};

}  // namespace slipstream::library
