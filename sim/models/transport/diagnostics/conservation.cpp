#include "sim/models/transport/diagnostics/conservation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace slipstream::transport {
namespace {

/// The gain is known only at the rows, so its integral is uncertain.
enum LedgerEntry { row_step, row_mean, row_gain, unexplained, squared_uncertainty, passed, amount };

double follow_ledger(double step, const Inventory& now, std::vector<double>& ledger) {
  if (!std::isfinite(now.mean + now.gain)) return std::nan("");
  if (ledger.empty()) ledger = {step, now.mean, now.gain, 0, 0, 0, 0};
  const double steps = step - ledger[row_step];
  ledger[unexplained] +=
      now.capacity * (now.mean - ledger[row_mean]) - steps * (now.gain + ledger[row_gain]) / 2;
  ledger[squared_uncertainty] += std::pow(steps * (now.gain - ledger[row_gain]), 2);
  ledger[passed] += steps * now.passing;
  // A scalar that is uniform but for rounding has nothing to lose.
  ledger[amount] = std::max(
      {ledger[amount], ledger[passed], now.capacity * std::max(now.spread, 1e-3 * std::abs(now.mean))});
  ledger[row_step] = step;
  ledger[row_mean] = now.mean;
  ledger[row_gain] = now.gain;
  return ledger[amount] > 0 ? ledger[unexplained] / ledger[amount] : 0;
}

std::string doubt_ledger(const std::string& name, const std::vector<double>& ledger) {
  constexpr double tolerance = 0.02;
  if (ledger.empty() ||
      std::abs(ledger[unexplained]) <= std::sqrt(ledger[squared_uncertainty]) + tolerance * ledger[amount])
    return {};
  return fmt::format(
      "about {:.0f}% of the {} was {} at the moving bodies, beside which it varies within a few cells; use "
      "smaller cells, or release it further from them",
      100 * std::abs(ledger[unexplained]) / ledger[amount], name,
      ledger[unexplained] < 0 ? "lost" : "gained");
}

}  // namespace

engine::Column conservation_column(const std::string& name,
                                   std::function<Inventory(const engine::Totals&)> take_inventory) {
  return {.name = name + "_conservation_error",
          .value = {},
          .follow =
              [take = std::move(take_inventory)](const engine::Totals& totals, std::vector<double>& ledger) {
                return follow_ledger(static_cast<double>(totals.step), take(totals), ledger);
              },
          .doubt = std::bind_front(doubt_ledger, name),
          .has_mean = false};
}

}  // namespace slipstream::transport
