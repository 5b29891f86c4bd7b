#include "sim/cli/variations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "config/document.hpp"
#include "config/error.hpp"

namespace slipstream::cli {
namespace {

/// Splits at commas outside brackets and quotes. Returns no values if a bracket or a quote is not closed.
std::vector<std::string> split_values(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  bool escaped = false;
  for (const char c : list) {
    if (quote != 0) {
      if (c == quote && !escaped) quote = 0;
      escaped = !escaped && quote == '"' && c == '\\';
    } else if (c == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += (c == '(' || c == '[' || c == '{' ? 1 : 0) - (c == ')' || c == ']' || c == '}' ? 1 : 0);
    }
    values.back() += c;
  }
  if (depth != 0 || quote != 0) values.clear();
  for (std::string& value : values) boost::trim(value);
  return values;
}

}  // namespace

Variations read_variations(const std::vector<std::string>& lists) {
  constexpr std::size_t max_cases = 10'000;
  Variations result{.keys = {}, .values = {{}}};
  for (const std::string& list : lists) {
    const auto refuse = [&](std::string_view why) {
      return config::InputError(fmt::format("--vary {}: {}", list, why));
    };
    const std::size_t equals = list.find('=');
    const std::string key = boost::trim_copy(list.substr(0, equals));
    if (equals == std::string::npos || key.empty())
      throw refuse("write KEY=V1,V2,..., such as flow.viscosity=1e-3,2e-3");
    if (std::ranges::count(result.keys, key) != 0)
      throw refuse("that key is varied already; give all its values in one list");
    for (const std::string& earlier : result.keys) {
      if (config::are_alternatives(earlier, key))
        throw refuse("it would replace " + earlier + "; vary one of the two");
    }
    const std::vector<std::string> values = split_values(std::string_view(list).substr(equals + 1));
    if (values.empty()) throw refuse("a bracket or a quote is not closed");
    if (std::ranges::count(values, "") != 0)
      throw refuse("a value is empty; put the list in quotes if it has spaces");
    if (result.values.size() * values.size() > max_cases)
      throw refuse(fmt::format("that makes more than {} cases; split the sweep", max_cases));

    result.keys.push_back(key);
    std::vector<std::vector<std::string>> grid;
    for (const std::vector<std::string>& earlier : result.values) {
      for (const std::string& value : values) grid.emplace_back(earlier).push_back(value);
    }
    result.values = std::move(grid);
  }
  return result;
}

}  // namespace slipstream::cli
