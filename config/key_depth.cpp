#include "config/key_depth.hpp"

#include <algorithm>
#include <string>

namespace slipstream::config {
namespace {

/// Returns the position of the last character of the TOML string that starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool is_multiline = text.substr(at).starts_with(triple);
  for (at += is_multiline ? 3 : 1; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!is_multiline && text[at] == quote) {
      return at;
    } else if (text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

}  // namespace

std::optional<std::size_t> find_deep_key(std::string_view text) {
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (text[at] == '=' || text[at] == ',' || text[at] == '\n') {
      parts = 1;
    } else if (text[at] == '.' && ++parts > max_key_depth) {
      return 1 + std::ranges::count(text.substr(0, at), '\n');
    }
  }
  return std::nullopt;
}

}  // namespace slipstream::config
