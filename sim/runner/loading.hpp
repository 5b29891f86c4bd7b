// Reads the case that a command was given.
#pragma once

#include "sim/runner/options.hpp"

namespace slipstream::runner {

/// Parses a case file's text, and applies the command line's overrides.
config::Document open_document(const CaseOptions& options, std::string_view text);

/// Reads and checks the case. The caller must still call `RunSetup::prepare`.
engine::RunSetup load_case(const CaseOptions& options);
engine::RunSetup load_case(const CaseOptions& options, std::string_view text);

/// Throws InputError unless all ranks have the same `input`. Ranks that disagree would deadlock.
void require_same_on_all_ranks(io::Communicator& comm, const std::string& input);

}  // namespace slipstream::runner
