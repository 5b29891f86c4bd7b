// The [output] tables: what each stream takes, when, and in which format.
#pragma once

#include "sim/engine/case/clock.hpp"
#include "sim/engine/output/pack.hpp"

namespace slipstream::engine {

struct Case;

/// Where a field of a stream comes from.
struct Source {
  enum Kind { model, mean, rms, array };

  Kind kind = model;
  int number = 0;  ///< Among the model's fields; for an array, among the checkpoint's.

  bool operator==(const Source&) const = default;
};

struct Output {
  io::Series series;
  std::vector<Source> sources{};  ///< For each field of the series.
  Schedule schedule{};
  Selection selection{};
  int dropped_bits = 0;  ///< Of each mantissa.

  /// Its points in a box of cells, as a stream of their own. There may be none.
  Output within(const Box& cells) const;
  /// Puts some points of a field at a device's address. `axes` are those of the layout that is read.
  PackTarget store(std::size_t field, const Box& box, const Index& axes, std::byte* target) const;
  Box points() const { return {{}, series.points}; }
  /// How many parts a frame has, if each has `layers` along the series' slowest axis.
  int parts(int layers) const { return gpu::ceil_div(series.layers(), layers); }
  Box part(int index, int layers) const {
    return points().intersection(
        points().with_range(series.slowest_axis(), index * layers, (index + 1) * layers));
  }
};

/// With no fields yet.
Output output_of(const std::string& name, const Grid& grid, const Selection& selection);

/// Throws InputError.
std::vector<Output> read_outputs(const config::Value& table, Case& input);

}  // namespace slipstream::engine
