#include "config/expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <span>

#include "config/formula.hpp"

namespace slipstream::config {
namespace {

constexpr std::array<const char*, 4> coordinates{"x", "y", "z", "t"};

bool is_coordinate(const std::string& name) {
  return std::ranges::find(coordinates, name) != coordinates.end();
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). Users' results depend on it, so it must not
/// change.
std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

}  // namespace

struct Expression::Program {
  struct Line {
    std::string name;
    Formula formula;
    unsigned varies = nothing;
  };

  /// Appends the parameters that `value` needs and then itself, each once. Returns what it varies with.
  unsigned add(const std::string& name, const Value& value, Names pending) {
    if (const auto done = std::ranges::find(lines, name, &Line::name); done != lines.end())
      return done->varies;
    const bool circular = std::ranges::find(pending, name) != pending.end();
    if (!name.empty()) pending.push_back(name);
    if (circular) value.fail(fmt::format("depends on itself: {}", fmt::join(pending, " uses ")));

    Line line{name, Formula(value)};
    line.varies = line.formula.noises.empty() ? nothing : place;
    const Value parameters = value.root()["parameters"];
    for (const std::string& used : line.formula.variables) {
      if (is_coordinate(used)) {
        line.varies |= used == "t" ? time : place;
      } else if (parameters[used].exists()) {
        parameters[used].note_use();
        line.varies |= add(used, parameters[used], pending);
      } else {
        Names known = parameters.names();
        known.insert(known.end(), {"pi", "x", "y", "z"});
        value.fail(fmt::format("uses \"{}\", which is not in [parameters]; {}", used, suggest(used, known)));
      }
    }
    lines.push_back(line);
    return line.varies;
  }

  /// Such as "4*U*y with U = 0.3".
  std::string describe() const {
    const auto compact = [](std::string text) {
      std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
      return text;
    };
    std::string text = compact(lines.back().formula.source);
    for (const Line& line : std::span(lines).first(lines.size() - 1))
      text += fmt::format("{} {} = {}", &line == lines.data() ? " with" : ",", line.name,
                          compact(line.formula.source));
    return text;
  }

  std::vector<Line> lines;  ///< The last gives the result.
};

Expression::Expression(const Value& value, Of allowed) : source_(value) {
  constexpr std::array refusals{
      "is one number for the whole case, so it cannot use x, y, z or noise(), nor t",
      "cannot use t; only a boundary's signal can",
      "is the same all over its face, so it can use t, but not x, y, z or noise()"};
  auto program = std::make_shared<Program>();
  if ((program->add("", value, {}) & ~allowed) != 0) value.fail(refusals.at(allowed));
  program_ = std::move(program);
  if (allowed == anything) return;
  // Adding 0 turns -0 into 0.
  value.note_reading(varies() ? program_->describe() : fmt::to_string(constant() + 0.0));
}

bool Expression::varies() const {
  return program_->lines.back().varies != nothing;
}

double Expression::constant() const {
  return Evaluator(*this, 0)({}, 0);
}

struct Evaluator::Machine {
  struct Line {
    mu::Parser parser;
    double* result = nullptr;
  };
  struct Noise {
    std::uint64_t stream;
    double value;
  };

  Expression expression;
  // The parsers hold pointers into these, so their entries must not move.
  Point position{};
  double time = 0;
  std::map<std::string, double> results{};
  std::deque<Noise> noises{};
  std::deque<Line> varying{};
  const double* answer = nullptr;
};

Evaluator::Evaluator(const Expression& expression, std::uint64_t seed)
    : machine_(std::make_unique<Machine>(Machine{expression})) {
  Machine& machine = *machine_;
  for (const auto& [name, formula, varies] : expression.program_->lines) {
    Machine::Line& line = machine.varying.emplace_back();
    define_constants(line.parser);
    for (int axis = 0; axis < 3; ++axis) line.parser.DefineVar(coordinates[axis], &machine.position[axis]);
    line.parser.DefineVar("t", &machine.time);
    for (const std::string& used : formula.variables) {
      if (!is_coordinate(used)) line.parser.DefineVar(used, &machine.results.at(used));
    }
    for (const auto& [variable, place] : formula.noises) {
      machine.noises.push_back({scramble(scramble(seed) ^ place), 0});
      line.parser.DefineVar(variable, &machine.noises.back().value);
    }
    line.parser.SetExpr(formula.text);
    machine.answer = line.result = &machine.results[name];
    *line.result = line.parser.Eval();
    if (varies == Expression::nothing) machine.varying.pop_back();
  }
}

Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

double Evaluator::operator()(const Point& position, std::uint64_t cell) {
  Machine& machine = *machine_;
  machine.position = position;
  for (Machine::Noise& noise : machine.noises) {
    noise.value = std::ldexp(static_cast<double>(scramble(noise.stream ^ scramble(cell)) >> 11U), -52) - 1;
  }
  for (Machine::Line& line : machine.varying) *line.result = line.parser.Eval();
  if (!std::isfinite(*machine.answer)) {
    const unsigned varies = machine.expression.program_->lines.back().varies;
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

std::vector<double> sample_in_time(const Expression& expression, double end) {
  constexpr int intervals = time_samples - 1;
  Evaluator evaluator(expression, 0);
  std::vector<double> values(intervals + 1);
  for (int sample = 0; sample <= intervals; ++sample)
    values[sample] = evaluator.at_time(end * sample / intervals);
  return values;
}

void check_parameters(const Value& root) {
  const Value parameters = root["parameters"];
  for (const std::string& name : parameters.names()) {
    if (is_coordinate(name) || !is_free_name(name)) {
      parameters[name].fail(
          "needs another name: a letter and then letters, digits or _, but not x, y, z, t, pi or a function");
    }
  }
  for (const std::string& name : parameters.names()) {
    if (const Expression expression(parameters[name], Expression::anything); !expression.varies())
      expression.constant();
  }
}

}  // namespace slipstream::config
