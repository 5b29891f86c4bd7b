// Reads the case that a command was given.
#pragma once

#include "sim/cli/commands.hpp"

namespace slipstream::cli {

/// With the overrides.
config::Document open_document(const CaseOptions& options, std::string_view text);

/// It is not prepared yet.
engine::Case load_case(const CaseOptions& options);
engine::Case load_case(const CaseOptions& options, std::string_view text);

}  // namespace slipstream::cli
