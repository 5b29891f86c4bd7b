// What someone probably meant by a line that is not TOML.
#pragma once

#include <string>
#include <string_view>

namespace slipstream::config {

/// "; REMEDY" for line `number` of the text, counted from 1; or nothing.
std::string syntax_hint(std::string_view text, std::size_t number, std::string_view parser_says);

}  // namespace slipstream::config
