// Suggests a fix for a line that is not valid TOML.
#pragma once

#include <string>
#include <string_view>

namespace slipstream::config {

/// Returns "; REMEDY" for line `number` of the text, counted from 1, or "" if no known mistake matches.
std::string syntax_hint(std::string_view text, std::size_t number, std::string_view parser_says);

}  // namespace slipstream::config
