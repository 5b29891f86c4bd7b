#include "sim/engine/ledger.hpp"

#include <nlohmann/json.hpp>

namespace slipstream::engine {

// These names are the checkpoint's format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Residual::Trend, level, drift)

void to_json(nlohmann::json& json, const Residual& residual) {
  json = {{"least", residual.least},
          {"most", residual.most},
          {"mean", residual.trends[0].level},
          {"drift", residual.trends[0].drift},
          {"more_trends", std::vector(residual.trends.begin() + 1, residual.trends.end())},
          {"span", residual.span},
          {"mean_to_come", residual.to_come},
          {"compared", residual.compared},
          {"value", residual.value}};
}

void from_json(const nlohmann::json& json, Residual& residual) {
  residual = {.least = json.at("least"),
              .most = json.at("most"),
              .trends = json.value("more_trends", std::vector<Residual::Trend>()),
              .span = json.at("span"),
              .to_come = json.at("mean_to_come"),
              .compared = json.at("compared"),
              .value = json.at("value")};
  residual.trends.insert(residual.trends.begin(), Residual::Trend{json.at("mean"), json.at("drift")});
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningMean, rows, mean, squares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger::Sampling, first, period, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger::Rows, count, last_step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, step, settings, axes, residual, steady_step, amended, sampling,
                                   means, rows, warning)

std::string to_text(const Ledger& ledger) {
  return nlohmann::json(ledger).dump();
}

std::string to_text(const config::Settings& settings) {
  return nlohmann::json(settings).dump();
}

Ledger read_ledger(const std::string& text) {
  nlohmann::json json = nlohmann::json::parse(text);
  json.emplace("rows", Ledger::Rows{});
  return json.get<Ledger>();
}

config::Settings read_settings(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<config::Settings>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace slipstream::engine
