#include "sim/models/transport/diagnostics/mixing.hpp"

#include <fmt/format.h>

namespace slipstream::transport {
namespace {

using Memory = std::vector<double>;

/// Returns the standard deviation, as a share of what has been added to the mean since the scalar was last
/// uniform. It is 0 only for a uniform scalar.
double follow_variation(const CellSums& sums, Memory& background) {
  const double mean = sums.fluid.mean();
  if (sums.fluid.min == sums.fluid.max) {
    background = {sums.fluid.min};
    return 0;
  }
  const double deviation = std::sqrt(std::max(sums.fluid_squares / sums.fluid.volume - mean * mean, 0.0));
  const double variation = deviation / std::abs(mean - (background.empty() ? 0 : background.front()));
  return variation < 1e30 ? std::max(variation, 1e-30) : 1e30;
}

/// The first three are the times of monitor rows.
enum MixingEntry { last_uniform, last_uneven, first_even, last_variation };
constexpr double never = -1;

double follow_mixing(double time, double variation, double limit, Memory& memory) {
  if (memory.empty()) memory = {time, never, never, 0};
  memory[last_variation] = variation;
  if (variation == 0 && memory[last_uneven] == never && memory[first_even] == never) {
    memory[last_uniform] = time;
  } else if (variation > limit) {
    memory[last_uneven] = time;
    memory[first_even] = never;
  } else if (memory[first_even] == never) {
    memory[first_even] = time;
  }
  return memory[first_even] == never ? std::nan("") : memory[first_even] - memory[last_uniform];
}

std::string doubt_mixing(const std::string& name, const Memory& memory) {
  if (memory[first_even] == never && memory[last_uneven] == never)
    return fmt::format("the {} was still uniform at the end, so it has no mixing time; release some sooner",
                       name);
  if (memory[first_even] == never) {
    return fmt::format("the {} had not mixed: its variation was still {:.2g}; {}", name,
                       memory[last_variation],
                       memory[last_variation] > 1e4 ? "its mean must differ from its uniform start, or from 0"
                                                    : "let the run go on longer");
  }
  const double interval = memory[first_even] - std::max(memory[last_uneven], memory[last_uniform]);
  if (memory[first_even] - memory[last_uniform] >= 20 * interval) return {};
  return fmt::format(
      "the mixing time of the {} may be up to {:.3g} s too long, since it spans few rows; shorten the "
      "monitor's interval",
      name, 2 * interval);
}

}  // namespace

std::array<engine::Column, 2> mixing_columns(const Scalar& scalar, engine::Reduction<CellSums> cells,
                                             const engine::Clock& clock) {
  const auto variation = [cells](const engine::Totals& totals, Memory& memory) {
    return follow_variation(totals[cells], memory);
  };
  const auto time = [limit = scalar.mixed_within.value(), &clock](const engine::Totals& totals,
                                                                  Memory& memory) {
    return follow_mixing(clock.stamp(totals.step).time, totals.columns.back(), limit, memory);
  };
  return {{{.name = scalar.name + "_variation",
            .value = {},
            .scale = std::numeric_limits<double>::max(),
            .follow = variation},
           {.name = scalar.name + "_mixing_time",
            .value = {},
            .is_in_summary = true,
            .follow = time,
            .doubt = std::bind_front(doubt_mixing, scalar.name),
            .has_mean = false}}};
}

}  // namespace slipstream::transport
