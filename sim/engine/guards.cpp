#include "sim/engine/guards.hpp"

#include <fmt/format.h>

#include "sim/engine/names.hpp"

namespace slipstream::engine {

std::vector<Guard> read_guards(const config::Value& table, const ModelTraits& traits) {
  const std::string& field = traits.watched_field;
  const Limit& possible = traits.watched_range;
  std::vector<Guard> guards;
  for (const std::string& name : traits.amend_rules) {
    if (table[name].exists()) table[name].fail("has the name of one of the model's own rules; rename it");
    guards.push_back({name, {}});
  }
  constexpr std::size_t most_guards = 256;
  for (const std::string& name : table.names(most_guards)) {
    const config::Value guard = table[name];
    if (!guard.is_table())
      guard.fail("belongs to a guard; put it under [guard.NAME], with a name of your own");
    if (field.empty()) guard.fail("cannot work, since this model watches no field; remove it");
    require_column_name(table, name);
    guard.allow({"field", "min", "max", "action"});
    guard["field"].or_default(field).choice({field});
    Limit limit{.clamps = guard["action"].choice({"stop", "clamp"}) == 1};
    if (guard["min"].exists()) limit.least = guard["min"].number();
    if (guard["max"].exists() || !guard["min"].exists()) limit.most = guard["max"].number();
    if (limit.least > limit.most) guard["min"].fail("is above max; swap them");
    if (limit.most < possible.least)
      guard["max"].fail(fmt::format("must be {:g} or more for a {}", possible.least, field));
    if (limit.least >= possible.most)
      guard["min"].fail(
          fmt::format("must be below {:.3g}, the largest {} that this step can carry", possible.most, field));
    guards.push_back({name, limit});
    if (const Limit calm = calm_range(guards); calm.least > calm.most)
      guard.fail("allows no value that the other guards allow; widen one of them");
  }
  return guards;
}

Limit calm_range(const std::vector<Guard>& guards) {
  Limit calm;
  for (const Guard& guard : guards) {
    calm.least = std::max(calm.least, guard.limit.least);
    calm.most = std::min(calm.most, guard.limit.most);
  }
  return calm;
}

}  // namespace slipstream::engine
