// How much change is still to come, for time.steady.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace slipstream::engine {

struct Residual {
  double least = std::numeric_limits<double>::max();  ///< The range of the watched field so far.
  double most = std::numeric_limits<double>::lowest();
  double mean = 0;   ///< At the last comparison.
  double drift = 0;  ///< Of the mean in a step, over the last `span` steps.
  double span = 0;
  double mean_to_come = 0;
  std::int64_t compared = -1;  ///< The step of the last comparison, if there has been one.
  double value = 1;            ///< Until there has been one with a scale.

  /// Widens the scale to hold the watched field's range at a row.
  void see(double low, double high) {
    least = std::min(least, low);
    most = std::max(most, high);
  }

  /// `change` is the largest of any cell since the last comparison. The first one only starts that.
  void compare(std::int64_t step, double change, double new_mean) {
    if (compared >= 0 && step > compared && has_scale()) {
      const auto new_span = static_cast<double>(step - compared);
      value = change * static_cast<double>(step) / new_span / (most - least);
      const double new_drift = (new_mean - mean) / new_span;
      mean_to_come = std::abs(new_drift) * decay_steps(new_drift, new_span, step) / (most - least);
      drift = new_drift;
      span = new_span;
    }
    start_from(step, new_mean);
  }

  /// For a comparison that is not to change the value.
  void start_from(std::int64_t step, double new_mean) {
    compared = step;
    mean = new_mean;
  }

  bool has_scale() const { return most > least; }

  /// The value misses a mode that is far slower than the elapsed time, such as the cooling of a block that
  /// has just evened out inside. The mean shows that mode, by a drift that hardly decays.
  bool is_below(double tolerance) const { return value < tolerance && mean_to_come < 2 * tolerance; }

 private:
  double decay_steps(double new_drift, double new_span, std::int64_t step) const {
    // Enough for any real case, and yet a drift of rounding errors does not count.
    const double longest = 1e4 * static_cast<double>(step);
    if (new_drift * drift <= 0) return 0;
    const double decay = std::log(drift / new_drift);
    return decay > 0 ? std::min(longest, (new_span + span) / 2 / decay) : longest;
  }
};

}  // namespace slipstream::engine
