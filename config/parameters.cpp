// A chain of parameters may be tens of thousands long, so this file uses no recursion.
#include "config/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <unordered_set>

#include "config/excerpt.hpp"
#include "config/expression.hpp"
#include "config/units.hpp"

namespace slipstream::config {
namespace {

/// A definition whose parameters have not all been linked yet.
struct Unlinked {
  Unlinked(std::string name, const Value& source, const Names& inputs = {})
      : value(source), definition{std::move(name), Formula(source, inputs)} {
    if (!definition.formula.noises.empty() || definition.formula.field) definition.varies = Expression::place;
    if (!definition.formula.inputs.empty()) definition.varies |= Expression::input;
  }

  Value value;
  Definition definition;
  std::size_t next_variable = 0;
};

double evaluate_constant(const Definition& definition) {
  if (definition.formula.number) return *definition.formula.number;
  mu::Parser parser;
  definition.formula.define_functions(parser);
  std::vector<double> values(definition.uses.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = definition.uses[index]->constant;
    parser.DefineVar(definition.uses[index]->name, &values[index]);
  }
  parser.SetExpr(definition.formula.text);
  return parser.Eval();
}

[[noreturn]] void refuse_unknown_name(const Value& value, const std::string& name, const Names& inputs) {
  if (value.root()["table"][name].exists())
    value.fail(fmt::format("uses the table {0} with no argument; write {0}(z), for example", name));
  Names known = value.root()["parameters"].names();
  std::ranges::copy(inputs.empty() ? Names{"pi", "x", "y", "z"} : inputs, std::back_inserter(known));
  std::erase(known, "");
  if (name.size() > 3) {
    for (const auto& [unit, size] : units) {
      if (unit.size() > 3 && unit.front() == name.front()) known.push_back(unit);
    }
  }
  value.fail(fmt::format(
      "uses \"{}\", which is {}; {}", excerpt(name),
      inputs.empty() ? "not in [parameters]" : "neither a parameter nor one of the values that it may use",
      suggest(name, known)));
}

[[noreturn]] void refuse_circle(const std::vector<Unlinked>& waiting, const Value& parameter,
                                const std::string& name) {
  std::string chain;
  for (const Unlinked& link : std::span(waiting).subspan(1)) chain += link.definition.name + " uses ";
  parameter.fail("depends on itself: " + excerpt(chain + name));
}

}  // namespace

bool is_coordinate(const std::string& name) {
  return std::ranges::find(coordinates, name) != coordinates.end();
}

Definition Parameters::link(const Value& value, const Names& inputs) {
  const Value table = value.root()["parameters"];
  std::vector<Unlinked> waiting{{"", value, inputs}};
  std::set<std::string> begun;
  for (;;) {
    auto& [source, definition, next_variable] = waiting.back();
    if (next_variable == definition.formula.variables.size()) {
      if (definition.varies == Expression::nothing) definition.constant = evaluate_constant(definition);
      if (waiting.size() == 1) return std::move(definition);
      const std::string name = definition.name;
      linked_.emplace(name, std::move(definition));
      waiting.pop_back();
      continue;
    }
    const std::string name = definition.formula.variables[next_variable];
    if (is_coordinate(name)) {
      definition.varies |= name == "t" ? Expression::time : Expression::place;
      ++next_variable;
    } else if (const auto found = linked_.find(name); found != linked_.end()) {
      definition.uses.push_back(&found->second);
      definition.varies |= found->second.varies;
      ++next_variable;
    } else if (!table[name].exists()) {
      if (!units.contains(name)) refuse_unknown_name(source, name, waiting.size() == 1 ? inputs : Names{});
      linked_.emplace(
          name, Definition{.name = name, .formula = Formula(units.at(name)), .constant = units.at(name)});
    } else {
      if (!begun.insert(name).second) refuse_circle(waiting, table[name], name);
      table[name].note_use();
      waiting.emplace_back(name, table[name]);
    }
  }
}

std::vector<const Definition*> in_order_of_use(const Definition& root, bool with_constants) {
  std::vector<const Definition*> order;
  std::unordered_set<const Definition*> seen;
  std::vector<std::pair<const Definition*, std::size_t>> path{{&root, 0}};
  while (!path.empty()) {
    auto& [definition, next_use] = path.back();
    if (next_use == definition->uses.size()) {
      order.push_back(definition);
      path.pop_back();
      continue;
    }
    const Definition* used = definition->uses[next_use++];
    if ((with_constants || used->varies != Expression::nothing) && seen.insert(used).second)
      path.emplace_back(used, 0);
  }
  return order;
}

}  // namespace slipstream::config
