#include "sim/engine/case/derived_columns.hpp"

#include "sim/engine/case/names.hpp"

namespace slipstream::engine {

void add_derived_columns(const config::Value& table, Model& model) {
  constexpr std::size_t max_columns = 256;
  const config::Names names = table.names(max_columns);
  if (names.empty()) return;
  config::Names inputs;
  // A parameter hides a column, so that a new column cannot change the meaning of a case.
  for (const Column& column : model.columns)
    inputs.push_back(table.root()["parameters"][column.name].exists() ? "" : column.name);

  std::vector<MainResult> results;
  for (const std::string& name : names) {
    require_plain_name(table[name], name);
    if (name == "step" || name == "time" || name == "residual" || name == "run" || name == "status" ||
        name == "message" || std::ranges::count(model.columns, name, &Column::name) != 0)
      table[name].fail("has the name of a built-in column; rename it");
    const config::Expression expression(table[name], inputs, true);
    // Only the coordinator evaluates columns.
    const auto evaluator = std::make_shared<config::Evaluator>(expression, 0);
    Column column{name, [evaluator, &clock = model.clock](const Totals& totals) {
                    return evaluator->of_inputs(totals.columns, clock.stamp(totals.step).time);
                  }};
    for (std::size_t input = 0; input < inputs.size(); ++input)
      column.has_mean = column.has_mean && (model.columns[input].has_mean || !expression.uses_input(input));
    model.columns.push_back(std::move(column));
    results.push_back({name, ""});
  }
  model.main_results.insert(model.main_results.begin(), results.begin(), results.end());
}

}  // namespace slipstream::engine
