// What to tell someone who typed a word that is not on the list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slipstream::config {

using Names = std::vector<std::string>;

/// Whether `word` may be a slip for `name`.
bool is_close(std::string_view word, std::string_view name);

/// `did you mean "x"?` if one of the accepted words is close, or else all of them.
std::string suggest(std::string_view word, const Names& accepted);

}  // namespace slipstream::config
