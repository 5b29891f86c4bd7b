// One expression's text, made ready for muParser. Only config's own sources include this.
#pragma once

#include <muParser.h>

#include <optional>
#include <string>
#include <vector>

#include "config/value.hpp"

namespace slipstream::config {

struct Formula {
  /// Throws InputError if the value is neither a number nor well formed.
  explicit Formula(const Value& value);

  std::string source;            ///< As it was written.
  std::optional<double> number;  ///< Its value, if it was written as a number and so needs no parser.
  /// Each `noise()` has become a variable of its own.
  std::string text;
  /// The names it uses, which may or may not be defined. Noise variables are not among them.
  Names variables;
  /// Each noise variable's name, and a number that stands for the place where it is written.
  std::vector<std::pair<std::string, std::uint64_t>> noises;
};

/// Gives a parser the constants of case files.
void define_constants(mu::Parser& parser);

/// Whether muParser can take `name` for a variable, and has no other use for it.
bool is_free_name(const std::string& name);

}  // namespace slipstream::config
