#include "config/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>
#include <numbers>

#include "config/excerpt.hpp"
#include "config/tree.hpp"

namespace slipstream::config {
namespace {

constexpr std::string_view noise_prefix = "_noise";
// These two limits are muParser's.
constexpr std::size_t max_expression_length = 19'999;
constexpr std::size_t max_name_length = 100;

/// Whether `name` stands at `at`, and is not the end of a longer name.
bool starts_name(const std::string& text, std::size_t at, std::string_view name) {
  return (at == 0 || (std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0 && text[at - 1] != '_')) &&
         text.compare(at, name.size(), name) == 0;
}

bool calls(const std::string& text, const std::string& function) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_name(text, at, function + '(')) return true;
  }
  return false;
}

/// Returns the length of the call to `noise()` that starts at `at`, or 0 if none starts there.
std::size_t noise_call(const std::string& text, std::size_t at) {
  constexpr std::string_view name = "noise";
  if (!starts_name(text, at, name)) return 0;
  std::size_t end = at + name.size();
  for (const char bracket : {'(', ')'}) {
    end = text.find_first_not_of(' ', end);
    if (end == std::string::npos || text[end++] != bracket) return 0;
  }
  return end - at;
}

/// Whether a character can be part of an input's name and of no operator.
bool continues_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter > 127;
}

/// Returns the number of the longest input whose whole name starts at `at`.
std::optional<std::size_t> find_input(const std::string& text, std::size_t at, const Names& names) {
  std::optional<std::size_t> longest;
  if (at > 0 && continues_name(text[at - 1])) return longest;
  for (std::size_t number = 0; number < names.size(); ++number) {
    const std::string& name = names[number];
    if (!name.empty() && text.compare(at, name.size(), name) == 0 &&
        !continues_name(text[at + name.size()]) && (!longest || name.size() > names[*longest].size()))
      longest = number;
  }
  return longest;
}

/// Returns the first word with a dot before a letter, which is no number. The result may be empty.
std::string find_dotted_name(const std::string& text) {
  for (auto start = text.begin(); (start = std::find_if(start, text.end(), continues_name)) != text.end();) {
    const auto end = std::find_if_not(start, text.end(), continues_name);
    std::string word(start, end);
    if (word.find('.') != std::string::npos && word.find_first_not_of("0123456789.eE") != std::string::npos)
      return word;
    start = end;
  }
  return {};
}

/// Finds a single `=`, which muParser would treat as an assignment where the user meant a comparison.
bool has_assignment(const std::string& text) {
  for (std::size_t at = text.find_first_of("=<>!"); at != std::string::npos;
       at = text.find_first_of("=<>!", at + 1)) {
    if (text[at + 1] == '=') {
      ++at;
    } else if (text[at] == '=') {
      return true;
    }
  }
  return false;
}

}  // namespace

Formula::Formula(const Value& value, const Names& input_names) {
  if (value.is_file()) {
    *this = Formula(fields_of(value, 1).front());
    return;
  }
  const std::variant<double, std::string> written = value.number_or_text();
  if (std::holds_alternative<double>(written)) {
    number = std::get<double>(written);
    if (!std::isfinite(*number)) value.fail(fmt::format("must be finite, not {}", *number));
    source = text = fmt::format("{}", *number);
    return;
  }
  source = std::get<std::string>(written);
  const auto refuse = [&](std::string_view why) {
    value.fail(
        fmt::format("must be a number or an expression, not \"{}\": {}", excerpt(source), excerpt(why)));
  };
  if (has_assignment(source)) refuse("use == to compare");

  const std::string key = value.key();
  boost::crc_32_type key_code;
  key_code.process_bytes(key.data(), key.size());
  for (std::size_t at = 0; at < source.size();) {
    if (const std::size_t length = noise_call(source, at); length > 0) {
      const std::uint64_t place = std::uint64_t{key_code.checksum()} << 32U | noises.size();
      noises.emplace_back(fmt::format("{}{}", noise_prefix, place), place);
      text += fmt::format("({})", noises.back().first);
      at += length;
    } else if (const std::optional<std::size_t> input = find_input(source, at, input_names)) {
      text += inputs[*input] = fmt::format("_input{}", *input);
      at += input_names[*input].size();
    } else {
      text += source[at++];
    }
  }
  if (const std::string name = input_names.empty() ? "" : find_dotted_name(text); !name.empty())
    value.fail(
        fmt::format("uses \"{}\", which does not exist; {}", excerpt(name), suggest(name, input_names)));

  if (text.size() > max_expression_length) {
    value.fail(fmt::format(
        "is an expression of {} characters{}, and the limit is {}; move parts of it into [parameters]",
        text.size(), noises.empty() ? "" : ", counting up to 28 for each noise()", max_expression_length));
  }

  for (const std::string& name : value.root()["table"].names()) {
    if (calls(text, name)) tables[name] = table_named(value, name);
  }

  try {
    const TableFunction::Trial trial;
    double unused = 0;
    mu::Parser parser;
    define_functions(parser);
    parser.SetVarFactory([](const char* /*name*/, void* address) { return static_cast<double*>(address); },
                         &unused);
    parser.SetExpr(text);
    parser.Eval();
    if (parser.GetNumResults() != 1)
      refuse("a comma parts a function's arguments; write decimals with a point");
    for (const auto& variable : parser.GetVar()) {
      const bool is_noise =
          std::ranges::any_of(noises, [&](const auto& noise) { return noise.first == variable.first; });
      const bool is_input =
          std::ranges::any_of(inputs, [&](const auto& input) { return input.second == variable.first; });
      if (!is_noise && !is_input) variables.push_back(variable.first);
    }
  } catch (const mu::ParserError& error) {
    refuse(error.GetMsg());
  }
}

Formula::Formula(double constant) : source(fmt::to_string(constant)), number(constant), text(source) {}

Formula::Formula(SampledField sampled) : source(sampled.fingerprint), field(std::move(sampled)) {}

const std::vector<SampledField>& Formula::fields_of(const Value& value, int components) {
  Tree& tree = *value.tree_;
  if (!tree.read_field) value.fail("cannot be a file, since the grid depends on it");
  std::vector<SampledField>& fields = tree.fields[value.key()];
  if (fields.empty()) fields = tree.read_field(value, components);
  return fields;
}

std::shared_ptr<TableFunction> Formula::table_named(const Value& root, const std::string& name) {
  std::map<std::string, std::shared_ptr<TableFunction>>& known = root.tree_->tables;
  if (!known.contains(name)) known.emplace(name, std::make_shared<TableFunction>(root.root()["table"][name]));
  return known.at(name);
}

void Formula::define_functions(mu::Parser& parser) const {
  for (const auto& [name, table] : tables) {
    parser.DefineFunUserData(
        name,
        +[](void* function, double argument) { return (*static_cast<TableFunction*>(function))(argument); },
        table.get(), false);
  }
  parser.DefineFun(
      "pow", +[](double base, double exponent) { return std::pow(base, exponent); });
  parser.DefineFun(
      "floor", +[](double value) { return std::floor(value); });
  parser.DefineFun(
      "ceil", +[](double value) { return std::ceil(value); });
  // muParser's own _pi has only 13 digits.
  for (const char* name : {"pi", "_pi"}) parser.DefineConst(name, std::numbers::pi);
}

bool is_free_name(const std::string& name) {
  const mu::Parser parser;  // A parameter may share its name with a function that muParser lacks.
  return name != "pi" && !name.empty() && name.size() <= max_name_length &&
         std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         name.find_first_not_of(parser.ValidNameChars()) == std::string::npos && name != "noise" &&
         !parser.GetFunDef().contains(name) && !parser.GetConst().contains(name);
}

}  // namespace slipstream::config
