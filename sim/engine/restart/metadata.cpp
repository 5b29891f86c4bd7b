#include "sim/engine/restart/metadata.hpp"

#include <nlohmann/json.hpp>

namespace slipstream::engine {

// These member names and keys are part of the checkpoint format, so they must not change.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Residual::Trend, level, drift)

void to_json(nlohmann::json& json, const Residual& residual) {
  json = {{"least", residual.min},
          {"most", residual.max},
          {"mean", residual.trends[0].level},
          {"drift", residual.trends[0].drift},
          {"more_trends", std::vector(residual.trends.begin() + 1, residual.trends.end())},
          {"span", residual.span},
          {"mean_to_come", residual.to_come},
          {"compared", residual.compared},
          {"value", residual.value}};
}

void from_json(const nlohmann::json& json, Residual& residual) {
  residual = {.min = json.at("least"),
              .max = json.at("most"),
              .trends = json.value("more_trends", std::vector<Residual::Trend>()),
              .span = json.at("span"),
              .to_come = json.at("mean_to_come"),
              .compared = json.at("compared"),
              .value = json.at("value")};
  residual.trends.insert(residual.trends.begin(), Residual::Trend{json.at("mean"), json.at("drift")});
}

void to_json(nlohmann::json& json, const Residuals& residuals) {
  json = residuals.all.front();
  if (residuals.all.size() > 1) json["others"] = std::vector(residuals.all.begin() + 1, residuals.all.end());
}

void from_json(const nlohmann::json& json, Residuals& residuals) {
  residuals.all = json.value("others", std::vector<Residual>());
  residuals.all.insert(residuals.all.begin(), json.get<Residual>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningMean, rows, mean, squares, batches, batch_rows, open_rows, open_sum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartMetadata::Finding, last_step, step, severity, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartMetadata::Sampling, first, period, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartMetadata::Rows, count, last_step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartMetadata, step, settings, axes, residual, steady_step, amended,
                                   sampling, means, memories, rows, warning, findings)

std::string to_text(const RestartMetadata& metadata) {
  return nlohmann::json(metadata).dump();
}

std::string to_text(const config::Settings& settings) {
  return nlohmann::json(settings).dump();
}

RestartMetadata read_metadata(const std::string& text) {
  nlohmann::json json = nlohmann::json::parse(text);
  // The first release did not write these.
  json.emplace("rows", RestartMetadata::Rows{});
  json.emplace("findings", nlohmann::json::object());
  json.emplace("memories", nlohmann::json::object());
  const nlohmann::json empty_mean = RunningMean{};
  for (nlohmann::json& mean : json.at("means")) mean.insert(empty_mean.begin(), empty_mean.end());
  return json.get<RestartMetadata>();
}

config::Settings read_settings(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<config::Settings>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace slipstream::engine
