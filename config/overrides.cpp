// Applies `--set KEY=VALUE` overrides to a parsed case file.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <optional>

#include "config/document.hpp"
#include "config/error.hpp"
#include "config/excerpt.hpp"
#include "config/key_depth.hpp"
#include "config/tree.hpp"

namespace slipstream::config {
namespace {

/// The keys of each pair set the same quantity in different ways, so a table may hold only one of them.
constexpr std::array<std::array<std::string_view, 2>, 3> alternatives{
    {{"end", "steps"}, {"cells", "spacing"}, {"every", "every_steps"}}};

std::optional<toml::table> parse_line(std::string_view key, std::string_view value) {
  const std::string line = fmt::format("{} = {}", key, value);
  if (find_deep_key(line)) return std::nullopt;
  try {
    return toml::parse(line);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

void remove_alternative(toml::table& table, std::string_view name) {
  for (const auto& [one, other] : alternatives) {
    if (name == one) table.erase(other);
    if (name == other) table.erase(one);
  }
}

}  // namespace

bool are_alternatives(std::string_view one, std::string_view other) {
  const std::size_t name = one.rfind('.') + 1;
  if (one.starts_with("parameters.") || !other.starts_with(one.substr(0, name))) return false;
  const std::array names{one.substr(name), other.substr(name)};
  return std::ranges::any_of(alternatives,
                             [&](const auto& pair) { return std::ranges::is_permutation(pair, names); });
}

void apply_override(Tree& tree, std::string_view assignment) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("--set {}: {}", excerpt(assignment), why));
  };
  const std::size_t equals = assignment.find('=');
  if (find_deep_key(assignment.substr(0, equals)))
    throw refuse(fmt::format("a key has more than {} parts; look for stray dots", max_key_depth));
  const std::optional<toml::table> keys = parse_line(assignment.substr(0, equals), "0");
  if (equals == std::string_view::npos || !keys || keys->size() != 1) {
    throw refuse("write KEY=VALUE, such as flow.viscosity=1e-3");
  }
  const std::string text = boost::trim_copy(std::string(assignment.substr(equals + 1)));
  std::optional<toml::table> parsed = parse_line("value", text);
  if (!parsed && !text.empty() && text.find_first_of("[{\"'") != 0) parsed = toml::table{{"value", text}};
  if (!parsed || parsed->size() != 1) {
    throw refuse("the value is not TOML; inside brackets, words and expressions need quotes");
  }

  toml::table* table = &tree.root;
  std::string dotted;
  for (const toml::table* rest = &*keys;;) {
    const std::string_view name = rest->begin()->first.str();
    dotted += name;
    rest = rest->begin()->second.as_table();
    if (rest == nullptr) {
      if (dotted != fmt::format("parameters.{}", name)) {
        remove_alternative(*table, name);
      } else if (!table->contains(name)) {
        tree.unused_parameters.emplace_back(name);
      }
      table->insert_or_assign(name, *parsed->get("value"));
      tree.overridden.push_back(dotted);
      return;
    }
    table = table->emplace<toml::table>(name).first->second.as_table();
    if (table == nullptr) throw refuse(excerpt(dotted) + " is a value, and has no keys under it");
    dotted += '.';
  }
}

}  // namespace slipstream::config
