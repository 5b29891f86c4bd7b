#include "sim/engine/ledger.hpp"

#include <nlohmann/json.hpp>

namespace slipstream::engine {

// These names are the checkpoint's format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Residual, least, most, mean, drift, span, mean_to_come, compared, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningMean, rows, mean, squares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger::Sampling, first, period, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, step, settings, axes, residual, steady_step, amended, sampling,
                                   means, warning)

std::string to_text(const Ledger& ledger) {
  return nlohmann::json(ledger).dump();
}

std::string to_text(const config::Settings& settings) {
  return nlohmann::json(settings).dump();
}

Ledger read_ledger(const std::string& text) {
  return nlohmann::json::parse(text).get<Ledger>();
}

config::Settings read_settings(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<config::Settings>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace slipstream::engine
