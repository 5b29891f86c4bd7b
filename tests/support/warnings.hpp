// Collects what a case is warned of.
#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "config/error.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {

/// Returns the warnings that `check` gives, one on each line.
inline std::string warnings_of(std::string_view text, const Overrides& overrides = {}) {
  return fmt::to_string(fmt::join(read_case(text, overrides).context.warnings, "\n"));
}

/// Returns the warnings that arose while a case ran.
inline std::string warnings_of(const Recording& run) {
  return fmt::to_string(fmt::join(run.outcome.warnings, "\n"));
}

/// Returns the message with which a case is refused, or an empty text.
inline std::string refusal_of(std::string_view text, const Overrides& overrides = {}) {
  try {
    read_case(text, overrides);
  } catch (const config::InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace slipstream::tests
