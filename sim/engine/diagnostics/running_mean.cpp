#include "sim/engine/diagnostics/running_mean.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace slipstream::engine {
namespace {

/// The quantile of Student's t that matches two standard deviations, for 1 to 16 degrees of freedom.
constexpr std::array student_t{13.97, 4.527, 3.307, 2.869, 2.649, 2.517, 2.429, 2.366,
                               2.320, 2.284, 2.255, 2.231, 2.212, 2.195, 2.181, 2.169};

/// Returns each batch's mean minus the mean of them all.
std::vector<double> deviations_of(const RunningMean& column) {
  const double middle = std::accumulate(column.batches.begin(), column.batches.end(), 0.0) /
                        static_cast<double>(column.batches.size());
  std::vector<double> deviations;
  for (const double sum : column.batches)
    deviations.push_back((sum - middle) / static_cast<double>(column.batch_rows));
  return deviations;
}

/// The mean square of the cosine coefficients from `first` to `last`. Coefficient j has j half-waves.
double slow_power(const std::vector<double>& series, int first, int last) {
  const auto count = static_cast<double>(series.size());
  double power = 0;
  for (int wave = first; wave <= last; ++wave) {
    double sum = 0;
    for (int at = 0; at < std::ssize(series); ++at)
      sum += series[at] * std::cos(std::numbers::pi * wave * (at + 0.5) / count);
    power += 2 / count * sum * sum;
  }
  return power / (last - first + 1);
}

}  // namespace

void RunningMean::add(double value) {
  if (!std::isfinite(value)) return;  // A checkpoint's JSON could not hold it.
  const double change = value - mean;
  mean += change / static_cast<double>(++rows);
  squares += change * (value - mean);

  open_sum += value;
  if (++open_rows < batch_rows) return;
  batches.push_back(open_sum);
  open_sum = 0;
  open_rows = 0;
  if (batches.size() < 128) return;
  for (std::size_t pair = 0; pair < 64; ++pair) batches[pair] = batches[2 * pair] + batches[2 * pair + 1];
  batches.resize(64);
  batch_rows *= 2;
}

double RunningMean::deviation() const {
  return std::sqrt(squares / static_cast<double>(rows));
}

std::optional<double> RunningMean::standard_error() const {
  if (batches.size() < 2) return std::nullopt;
  const std::vector<double> series = deviations_of(*this);
  const double variance = std::inner_product(series.begin(), series.end(), series.begin(), 0.0);
  if (variance == 0) return 0;
  // The slowest waves vary as the mean does. Only those well beyond the correlation time may be used.
  const double correlation =
      std::inner_product(series.begin() + 1, series.end(), series.begin(), 0.0) / variance;
  const double independent = static_cast<double>(series.size()) * (1 - correlation) / (1 + correlation);
  const int waves = std::min(static_cast<int>(std::clamp<double>(independent / 4, 3, student_t.size())),
                             static_cast<int>(series.size()) - 1);
  return student_t[waves - 1] / 2 *
         std::sqrt(slow_power(series, 1, waves) * static_cast<double>(batch_rows) /
                   static_cast<double>(rows));
}

bool RunningMean::drifts(double scale) const {
  if (batches.size() < 6) return false;
  const std::vector<double> series = deviations_of(*this);
  const double trend = slow_power(series, 1, 1);
  const double change =
      std::sqrt(8 * trend / static_cast<double>(series.size()));  // From the start to the end.
  if (change <= 0.005 * std::max(std::abs(mean), scale / 10)) return false;
  // Noise passes the first test about once in 500 times. The second finds a transient that dies away
  // smoothly.
  const bool is_monotonic = std::ranges::is_sorted(series) || std::ranges::is_sorted(series, std::greater());
  return trend > 20 * slow_power(series, 2, std::min(9, static_cast<int>(series.size()) - 1)) || is_monotonic;
}

}  // namespace slipstream::engine
