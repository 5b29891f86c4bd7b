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
  explicit Formula(double constant);

  std::string source;            ///< This is the text as the user wrote it.
  std::optional<double> number;  ///< It is set if the user wrote a plain number, which needs no parser.
  /// muParser gets this text, in which each `noise()` is replaced by a variable of its own.
  std::string text;
  /// The formula uses these names, which may be undefined. Noise variables are not included.
  Names variables;
  /// Each entry holds a noise variable's name and a number that identifies that call within the case.
  std::vector<std::pair<std::string, std::uint64_t>> noises;
};

/// Gives a parser the constants and functions of case files.
void define_built_ins(mu::Parser& parser);

/// Returns whether `name` is a valid variable name that is not already a function or a constant.
bool is_free_name(const std::string& name);

}  // namespace slipstream::config
