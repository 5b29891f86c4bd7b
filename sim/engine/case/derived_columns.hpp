// Reads [monitor.columns]: the user's own monitor columns, which are expressions of the others.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::engine {

/// Appends the columns to the model's, and puts them first among its main results. Throws InputError.
void add_derived_columns(const config::Value& table, Model& model);

}  // namespace slipstream::engine
