// Reads the case that a command was given.
#pragma once

#include "sim/runner/options.hpp"

namespace slipstream::runner {

/// With the overrides.
config::Document open_document(const CaseOptions& options, std::string_view text);

/// It is not prepared yet.
engine::RunSetup load_case(const CaseOptions& options);
engine::RunSetup load_case(const CaseOptions& options, std::string_view text);

/// Throws InputError unless all ranks have the same `input`. Ranks that disagree would wait for each other
/// for ever.
void require_same_on_all_ranks(io::Communicator& comm, const std::string& input);

}  // namespace slipstream::runner
