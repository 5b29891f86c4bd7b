// The [guard] tables.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::engine {

struct Guard {
  std::string name;
  Limit limit;
};

/// The model's amend rules, which have no limits, and then the case's guards. Throws InputError.
std::vector<Guard> read_guards(const config::Value& table, const Model& model);

/// The range in which none of them acts.
Limit safe_range_of(const std::vector<Guard>& guards);

}  // namespace slipstream::engine
