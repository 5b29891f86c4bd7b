#include "config/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "config/excerpt.hpp"

namespace slipstream::config {
namespace {

/// Returns the Levenshtein distance, ignoring case. For very long words it returns only an upper bound,
/// because the cost grows with the product of the lengths.
std::size_t edits_between(std::string_view from, std::string_view to) {
  if (const std::size_t longer = std::max(from.size(), to.size()); longer > 100) return longer;
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i]));
      diagonal = std::exchange(row[i + 1], std::min({row[i] + 1, row[i + 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

bool is_close(std::string_view word, std::string_view name) {
  return edits_between(word, name) <= std::min<std::size_t>(2, word.size() / 2);
}

std::string suggest(std::string_view word, const Names& accepted) {
  const auto nearest = std::ranges::min_element(
      accepted, {}, [&](const std::string& name) { return edits_between(word, name); });
  if (nearest != accepted.end() && is_close(word, *nearest)) {
    return fmt::format("did you mean \"{}\"?", *nearest);
  }
  if (accepted.empty()) return "remove it";
  return "use one of: " + excerpt(fmt::to_string(fmt::join(accepted, ", ")), 600);
}

}  // namespace slipstream::config
