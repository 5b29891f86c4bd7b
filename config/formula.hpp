// One expression's text, made ready for muParser. Only config's own sources include this.
#pragma once

#include <muParser.h>

#include <optional>
#include <string>
#include <vector>

#include "config/data/sampled_field.hpp"
#include "config/data/table_function.hpp"

namespace slipstream::config {

struct Formula {
  /// Throws InputError if the value is no number, no file and not well formed.
  explicit Formula(const Value& value, const Names& input_names = {});
  explicit Formula(double constant);
  explicit Formula(SampledField sampled);

  /// Returns the fields in the file that a value names. Throws InputError.
  static const std::vector<SampledField>& fields_of(const Value& value, int components);
  /// Returns the function of a [table.NAME]. Throws InputError.
  static std::shared_ptr<TableFunction> table_named(const Value& root, const std::string& name);

  /// Gives a parser the constants and functions that this formula may use.
  void define_functions(mu::Parser& parser) const;

  std::string source;            ///< This is the text as the user wrote it.
  std::optional<double> number;  ///< It is set if the user wrote a plain number, which needs no parser.
  /// muParser gets this text, in which each `noise()` and each input is replaced by a variable of its own.
  std::string text;
  /// The formula uses these names, which may be undefined. The variables that replace others are left out.
  Names variables;
  /// Each entry holds a noise variable's name and a number that identifies that call within the case.
  std::vector<std::pair<std::string, std::uint64_t>> noises;
  std::map<std::size_t, std::string> inputs;  ///< It maps the number of each input in use to its variable.
  std::map<std::string, std::shared_ptr<TableFunction>> tables;
  std::optional<SampledField> field;  ///< It is set if a file gives the value, which then needs no parser.
};

/// Returns whether `name` is a valid variable name that is not already a function or a constant.
bool is_free_name(const std::string& name);

}  // namespace slipstream::config
