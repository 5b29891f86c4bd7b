// Turns a user's function into a model type that a case file can name.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "slipstream/model.hpp"

namespace slipstream::library {

engine::ModelType model_type(const std::string& name, const std::function<void(Model&)>& describe);

}  // namespace slipstream::library
