// Runs a function in a child process, so that a crash or an endless loop in it does not end the program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace slipstream::io {

struct ChildLimits {
  std::uintmax_t cpu_seconds = 0;
  std::uintmax_t memory_bytes = 0;  ///< What the child may take beyond the memory that it inherits.
};

/// Returns the result of `work`, or nothing if it crashes, throws or exceeds a limit. The child has only the
/// calling thread, so `work` must not need a lock that another thread may hold.
std::optional<std::string> run_in_child(const std::function<std::string()>& work, const ChildLimits& limits);

}  // namespace slipstream::io
