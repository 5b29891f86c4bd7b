#include "config/expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <span>

#include "config/noise.hpp"
#include "config/parameters.hpp"
#include "config/tree.hpp"

namespace slipstream::config {

struct Expression::Program {
  /// Returns the expression with its parameters, such as "4*U*y with U = 0.3".
  std::string describe() const {
    const auto compact = [](const Formula& formula) {
      std::string text = formula.source;
      if (!formula.field) std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
      return text;
    };
    std::string text = compact(result.formula);
    const std::vector<const Definition*> all = in_order_of_use(result, true);
    for (const Definition* used : std::span(all).first(all.size() - 1)) {
      text +=
          fmt::format("{} {} = {}", used == all.front() ? " with" : ",", used->name, compact(used->formula));
    }
    for (const Definition* used : all) {
      for (const auto& [name, table] : used->formula.tables)
        text += fmt::format(", {} = {}", name, table->fingerprint());
    }
    return text;
  }

  std::shared_ptr<const Parameters> parameters;  ///< `result` points into this object.
  Definition result;
};

Expression::Expression(const Value& value, Of allowed) : source_(value) {
  constexpr std::array refusals{
      "is one number for the whole case, so it cannot use x, y, z or noise(), nor t",
      "cannot use t; only a boundary's signal can",
      "does not vary from place to place, so it can use t, but not x, y, z or noise()"};
  if ((allowed & place) == 0) value.number_or_text();  // This refuses a file before it is read.
  link({});
  if ((program_->result.varies & ~allowed) != 0) value.fail(refusals.at(allowed));
  if (allowed != anything) note_reading();
}

Expression::Expression(const Value& value, const Names& inputs, bool may_use_time) : source_(value) {
  value.number_or_text();
  link(inputs);
  if (depends_on(may_use_time ? place : anything))
    value.fail(fmt::format("cannot use x, y, z{} or noise()", may_use_time ? "" : ", t"));
  note_reading();
}

void Expression::link(const Names& inputs) {
  std::shared_ptr<Parameters>& parameters = source_.tree_->parameters;
  if (!parameters) parameters = std::make_shared<Parameters>();
  program_ = std::make_shared<Program>(Program{parameters, parameters->link(source_, inputs)});
}

void Expression::note_reading() const {
  // Adding 0 turns -0 into 0.
  source_.note_reading(varies() ? program_->describe() : fmt::to_string(constant() + 0.0));
}

Expression::Expression(const Value& source, const SampledField& field)
    : source_(source),
      program_(std::make_shared<Program>(
          Program{nullptr, {.name = "", .formula = Formula(field), .varies = place}})) {}

std::vector<Expression> Expression::components(const Value& value, int dimensions) {
  std::vector<Expression> all;
  if (value.is_file()) {
    for (const SampledField& field : Formula::fields_of(value, dimensions)) all.emplace_back(value, field);
    value.note_reading(all.front().program_->describe());
  } else {
    for (const Value& component : value.entries(dimensions)) all.emplace_back(component);
  }
  return all;
}

bool Expression::uses_field() const {
  return std::ranges::any_of(in_order_of_use(program_->result, false),
                             [](const Definition* used) { return used->formula.field.has_value(); });
}

bool Expression::uses_input(std::size_t number) const {
  return program_->result.formula.inputs.contains(number);
}

const Definition& Expression::definition() const {
  return program_->result;
}

bool Expression::varies() const {
  return program_->result.varies != nothing;
}

bool Expression::depends_on(Of what) const {
  return (program_->result.varies & what) != 0;
}

bool Expression::uses_unit(const std::string& name) const {
  return !source_.root()["parameters"][name].exists() &&
         std::ranges::count(in_order_of_use(program_->result, true), name, &Definition::name) != 0;
}

double Expression::constant() const {
  return Evaluator(*this, 0)({}, 0);
}

struct Evaluator::Machine {
  struct Line {
    mu::Parser parser;
    double* result = nullptr;
    const SampledField* field = nullptr;
  };
  struct NoiseVariable {
    Noise noise;
    double value;
  };

  Expression expression;
  // The parsers hold pointers into the members below, so their elements must not move.
  Point position{};
  double time = 0;
  std::map<std::size_t, double> inputs{};
  std::map<std::string, double> results{};
  std::deque<NoiseVariable> noises{};
  std::deque<Line> varying{};
  const double* answer = nullptr;
};

Evaluator::Evaluator(const Expression& expression, std::uint64_t seed)
    : machine_(std::make_unique<Machine>(Machine{expression})) {
  Machine& machine = *machine_;
  const Definition& result = expression.program_->result;
  machine.answer = &(machine.results[result.name] = result.constant);
  if (!expression.varies()) return;
  const TableFunction::Trial trial;
  for (const Definition* definition : in_order_of_use(result, false)) {
    Machine::Line& line = machine.varying.emplace_back();
    line.result = &machine.results[definition->name];
    if (definition->formula.field) {
      line.field = &*definition->formula.field;
      continue;
    }
    definition->formula.define_functions(line.parser);
    for (const auto& [number, variable] : definition->formula.inputs)
      line.parser.DefineVar(variable, &machine.inputs[number]);
    for (int axis = 0; axis < 3; ++axis) line.parser.DefineVar(coordinates[axis], &machine.position[axis]);
    line.parser.DefineVar("t", &machine.time);
    for (const Definition* used : definition->uses)
      line.parser.DefineVar(used->name,
                            &machine.results.try_emplace(used->name, used->constant).first->second);
    for (const auto& [variable, place] : definition->formula.noises) {
      machine.noises.push_back({Noise(seed, place), 0});
      line.parser.DefineVar(variable, &machine.noises.back().value);
    }
    line.parser.SetExpr(definition->formula.text);
    *line.result = line.parser.Eval();
  }
}

Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

double Evaluator::evaluate() {
  for (Machine::Line& line : machine_->varying)
    *line.result = line.field != nullptr ? line.field->at(machine_->position) : line.parser.Eval();
  return *machine_->answer;
}

double Evaluator::operator()(const Point& position, std::uint64_t cell) {
  Machine& machine = *machine_;
  machine.position = position;
  for (auto& [noise, value] : machine.noises) value = noise.at(cell);
  if (!std::isfinite(evaluate())) {
    const unsigned varies = machine.expression.program_->result.varies;
    std::string at;
    if (varies == Expression::place) at = fmt::format(" at ({:g})", fmt::join(position, ", "));
    if (varies == Expression::time) at = fmt::format(" at t = {:g}", machine.time);
    machine.expression.source().fail(fmt::format(
        "is not a finite number{}; look for a division by zero, or a root of a negative number", at));
  }
  return *machine.answer;
}

double Evaluator::at_time(double time) {
  machine_->time = time;
  return (*this)({}, 0);
}

double Evaluator::of_inputs(std::span<const double> inputs, double time) {
  for (auto& [number, value] : machine_->inputs) value = inputs[number];
  machine_->time = time;
  return evaluate();
}

std::vector<double> sample_in_time(const Expression& expression, double end) {
  constexpr int intervals = time_samples - 1;
  Evaluator evaluator(expression, 0);
  std::vector<double> values(intervals + 1);
  for (int sample = 0; sample <= intervals; ++sample)
    values[sample] = evaluator.at_time(end * sample / intervals);
  return values;
}

void check_names(const Value& root) {
  for (const Value& named : {root["parameters"], root["table"]}) {
    for (const std::string& name : named.names()) {
      if (is_coordinate(name) || !is_free_name(name)) {
        named[name].fail(
            "needs another name: a letter and then up to 99 letters, digits or _, but not x, y, z, t, pi or "
            "a "
            "function");
      }
    }
  }
  for (const std::string& name : root["table"].names()) {
    const Value table = root["table"][name];
    if (!table.is_table())
      table.fail("belongs to a table; put it under [table.NAME], with a name of your own");
    if (root["parameters"][name].exists()) table.fail("has the name of a parameter; rename one of them");
  }
}

void check_parameters(const Value& root) {
  for (const std::string& name : root["table"].names()) Formula::table_named(root, name);
  const Value parameters = root["parameters"];
  for (const std::string& name : parameters.names()) {
    if (const Expression expression(parameters[name], Expression::anything); !expression.varies())
      expression.constant();
  }
}

}  // namespace slipstream::config
