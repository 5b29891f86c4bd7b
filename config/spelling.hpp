// Suggests corrections for a misspelt key or value.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slipstream::config {

using Names = std::vector<std::string>;

/// Returns whether `word` could be a typo for `name`.
bool is_close(std::string_view word, std::string_view name);

/// Returns `did you mean "x"?` if an accepted word is close to `word`, and otherwise lists them all.
std::string suggest(std::string_view word, const Names& accepted);

}  // namespace slipstream::config
