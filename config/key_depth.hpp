// Finds keys that are nested too deeply. toml++ recurses once for each level, and would overflow the stack.
#pragma once

#include <optional>
#include <string_view>

namespace slipstream::config {

inline constexpr int max_key_depth = 16;

/// Returns the line of the first dotted key in a TOML text that has more than `max_key_depth` parts.
std::optional<std::size_t> find_deep_key(std::string_view text);

}  // namespace slipstream::config
