// The [average] table.
#pragma once

#include "sim/engine/case/outputs.hpp"
#include "sim/engine/contract/model.hpp"

namespace slipstream::engine {

struct Average {
  Schedule schedule;            ///< Of the samples. The monitor's means start where it does.
  std::vector<int> quantities;  ///< Their positions in `Model::quantities`, in rising order.
};

/// A stream with a mean or an rms implies the table. Throws InputError.
std::optional<Average> read_average(const config::Value& table, const Model& model,
                                    const std::vector<Output>& outputs, Warnings& warnings);

}  // namespace slipstream::engine
