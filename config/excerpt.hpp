// Shortens what a message quotes from the case, so that a huge key or value does not fill the screen.
#pragma once

#include <string>
#include <string_view>

namespace slipstream::config {

/// Returns a short text whole, and the two ends of a long one with "..." between them.
inline std::string excerpt(std::string_view text, std::size_t max_bytes = 200) {
  if (text.size() <= max_bytes) return std::string(text);
  const auto start_of_letter = [&](std::size_t at) {
    while (at > 0 && (text[at] & 0xC0) == 0x80) --at;  // These are UTF-8 continuation bytes.
    return at;
  };
  return std::string(text.substr(0, start_of_letter(max_bytes / 2))) + " ... " +
         std::string(text.substr(start_of_letter(text.size() - max_bytes / 4)));
}

}  // namespace slipstream::config
