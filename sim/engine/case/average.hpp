// Reads the [average] table, which asks for time averages.
#pragma once

#include "sim/engine/case/outputs.hpp"
#include "sim/engine/contract/model.hpp"

namespace slipstream::engine {

struct Average {
  Schedule schedule;            ///< When samples are taken. The monitor's means start at the same step.
  std::vector<int> quantities;  ///< The averaged quantities, as rising indices into `Model::quantities`.
  std::set<int> surfaces{};     ///< The averaged surfaces, as indices into `Model::surfaces`.
};

/// An output stream with a mean or an rms turns averaging on even without the table. Throws InputError.
std::optional<Average> read_average(const config::Value& table, const Model& model,
                                    const std::vector<Output>& outputs, Warnings& warnings);

/// Call it for a run that has ended at the step `reached` without a sample.
void warn_of_empty_average(const Average& average, const Clock& clock, std::int64_t reached,
                           Warnings& warnings);

}  // namespace slipstream::engine
