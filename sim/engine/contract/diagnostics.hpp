// Diagnostics are the small results of a step: reductions and probes, and the monitor columns made from them.
// They are taken on all subgrids, at the steps of level 0.
#pragma once

#include <functional>
#include <string>

#include "gpu/launch.hpp"
#include "gpu/reductions.hpp"
#include "sim/engine/contract/state.hpp"

namespace slipstream::engine {

/// Names the total of a reduction. `Model::add_reduction` returns it.
template <class Partial>
struct Reduction {
  std::size_t offset = 0;
};

/// Names the values of a set of probes, each of which is an array. `Model::add_probes` returns it.
template <class Values>
struct Probes {
  std::size_t offset = 0;
};

/// The diagnostics of the whole grid at one step, on the host.
struct Totals {
  std::vector<std::byte> bytes;
  std::int64_t step = 0;
  std::vector<double> columns{};  ///< While a row is made, it has the values of the model's earlier columns.

  template <class Partial>
  Partial operator[](Reduction<Partial> reduction) const {
    return gpu::read_at<Partial>(bytes, reduction.offset);
  }

  template <class Values>
  Values operator()(Probes<Values> probes, std::size_t number) const {
    return gpu::read_at<Values>(bytes, probes.offset + number * sizeof(Values));
  }
};

/// A reduction calls this with its cells and a functor that returns a `Partial` for one cell. Each plane is
/// reduced by itself and the planes are added in order, so the total does not depend on the split.
template <class Partial>
struct PlaneReducer {
  gpu::Stream* stream;
  gpu::Span planes;

  template <class Kernel>
  void operator()(const Box& cells, const Kernel& kernel) const {
    static_assert(std::is_same_v<typename Kernel::Partial, Partial>);
    if (!cells.empty())
      gpu::reduce_planes(*stream, cells, kernel, planes.from(cells.low[2] * sizeof(Partial)));
  }
};

/// A reduction or a set of probes, with its type erased.
struct Diagnostic {
  std::size_t stored_offset = 0;  ///< The offset of its bytes among those that the devices store.
  std::size_t total_offset = 0;   ///< The offset of its total in `Totals::bytes`.
  /// Stores a block's share. Bytes that no block stores stay zero.
  std::function<void(const State&, gpu::Span target)> queue;
  std::function<void(std::span<const std::byte> stored, std::byte* total)> combine;
};

struct Column {
  std::string name;
  std::function<double(const Totals&)> value;
  double scale = 0;  ///< A usual size of the value. A mean's drift does not matter if it is far below this.
  bool is_in_summary = false;  ///< Whether summary.json has its last value.
  /// A column that depends on earlier rows has this in place of `value`. Checkpoints keep its `memory`, which
  /// starts empty and must stay finite. A resumed run may show it a row twice.
  std::function<double(const Totals&, std::vector<double>& memory)> follow{};
  /// Returns a warning about such a column from its last memory, or nothing.
  std::function<std::string(const std::vector<double>& memory)> doubt{};
  bool has_mean = true;  ///< If false, only its last value counts. That is NaN while it is unknown.
};

/// A column that a case is usually run for. The run prints it, and reports show it first.
struct MainResult {
  std::string column;
  std::string unit;
};

/// Looks at the diagnostics for a sign that the result cannot be trusted.
struct AccuracyCheck {
  struct Finding {
    std::string text;     ///< It says what is wrong and what to do, and is empty if all is well.
    double severity = 1;  ///< The warning quotes the most severe of the recent findings.
  };

  std::string name;  ///< Checkpoints store the findings under this name.
  /// A finding counts only if it still arises after this share of the run, so that the start can be left out.
  double from_share = 0;
  std::function<Finding(const Totals&)> look;
};

/// What the residual needs to know about a watched quantity at a monitor row.
struct FieldSummary {
  double min = 0;
  double max = 0;
  std::vector<double> levels;  ///< Values such as the mean, whose drift reveals a slow mode.
};

/// A quantity that guards limit and that the residual follows: the length of some components of a field.
struct WatchedQuantity {
  std::string name;
  FieldId field = 0;
  std::vector<int> components{0};  ///< There are at most three.
  double unit = 1;                 ///< One unit of the field, in SI units.
  Limit possible{};                ///< The values that the quantity can take.
  std::function<FieldSummary(const Totals&)> summarise;
  /// If set, it returns a byte for each cell. Cells whose lowest bit is set do not count, and
  /// checkpoints hold zeros for their field.
  std::function<gpu::View<const std::uint8_t>(const State&)> excluded{};
};

}  // namespace slipstream::engine
