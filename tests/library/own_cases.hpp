// Reads a case for a model that a test describes.
#pragma once

#include "sim/library/user_model.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {

inline engine::RunSetup read_own(const std::function<void(Model&)>& describe, const std::string& text,
                                 const Overrides& overrides = {}) {
  return read_case("model = 'own'\n" + text, overrides, {library::model_type("own", describe)});
}

}  // namespace slipstream::tests
