// How much change is still to come, for time.steady.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace slipstream::engine {

struct Residual {
  /// Of one of the model's levels.
  struct Trend {
    double level = 0;  ///< At the last comparison.
    double drift = 0;  ///< In a step, over the last `span` steps.
  };

  double min = std::numeric_limits<double>::max();  ///< The range of the watched field so far.
  double max = std::numeric_limits<double>::lowest();
  std::vector<Trend> trends{{}};
  double span = 0;
  double to_come = 0;          ///< The most that any trend foretells, as a share of the range.
  std::int64_t compared = -1;  ///< The step of the last comparison, if there has been one.
  double value = 1;            ///< Until there has been one with a scale.

  /// Widens the scale to hold the watched field's range at a row.
  void see(double low, double high) {
    min = std::min(min, low);
    max = std::max(max, high);
  }

  /// `change` is the largest of any cell since the last comparison. The first one only starts that.
  void compare(std::int64_t step, double change, std::span<const double> levels) {
    if (compared >= 0 && step > compared && has_scale()) {
      const auto new_span = static_cast<double>(step - compared);
      value = change * static_cast<double>(step) / new_span / (max - min);
      to_come = 0;
      for (std::size_t number = 0; number < std::min(trends.size(), levels.size()); ++number) {
        Trend& trend = trends[number];
        const double drift = (levels[number] - trend.level) / new_span;
        const double steps = decay_steps(trend.drift, drift, new_span, step);
        to_come = std::max(to_come, std::abs(drift) * steps / (max - min));
        trend.drift = drift;
      }
      span = new_span;
    }
    start_from(step, levels);
  }

  /// For a comparison that is not to change the value.
  void start_from(std::int64_t step, std::span<const double> levels) {
    compared = step;
    trends.resize(std::max(trends.size(), levels.size()));
    for (std::size_t number = 0; number < levels.size(); ++number) trends[number].level = levels[number];
  }

  bool has_scale() const { return max > min; }

  /// The value misses a mode that is far slower than the elapsed time, such as the cooling of a block that
  /// has just evened out inside. A level shows that mode, by a drift that hardly decays.
  bool is_below(double tolerance) const { return value < tolerance && to_come < 2 * tolerance; }

 private:
  double decay_steps(double drift, double new_drift, double new_span, std::int64_t step) const {
    // Enough for any real case, and yet a drift of rounding errors does not count for long.
    const double longest = std::max(1e7, 1e4 * static_cast<double>(step));
    if (new_drift == 0 || new_drift * drift < 0) return 0;
    if (std::abs(new_drift) >= std::abs(drift)) return longest;
    const double steps = (new_span + span) / 2 / std::log(drift / new_drift);
    // A decay that has only begun may be that of a transient, on top of a lasting drift.
    return 2 * steps > static_cast<double>(step) ? longest : steps;
  }
};

}  // namespace slipstream::engine
