// Makes a model that a case file can name out of a user's function.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "slipstream/model.hpp"

namespace slipstream::library {

engine::ModelType model_type(const std::string& name, const std::function<void(Model&)>& describe);

}  // namespace slipstream::library
