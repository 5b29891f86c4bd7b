// Typed access to one key of a case, with errors that say where it was written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/spelling.hpp"

namespace slipstream::config {

struct Tree;

/// What keys came to, by their dotted names, in a form that does not depend on how they were typed.
using Settings = std::map<std::string, std::string>;

/// A handle on a key, which need not exist. A getter throws InputError if it is missing or of the wrong type.
class Value {
 public:
  using Default = std::variant<std::int64_t, double, std::string, std::vector<double>, Names>;

  explicit Value(std::shared_ptr<Tree> tree) : tree_(std::move(tree)) {}

  Value root() const { return Value(tree_); }
  Value operator[](std::string_view name) const;
  bool exists() const;
  bool is_table() const;
  /// Such as "grid.size[1]".
  std::string key() const;

  /// Writes `value` into the document if the key is missing, so that the saved case shows it.
  Value or_default(const Default& value) const;

  /// The keys of a table, sorted; none if it is missing.
  Names names() const;
  /// The same, for a table of the user's own names. It refuses more than `most`.
  Names names(std::size_t max) const;
  /// Refuses a table with any other key.
  void allow(const Names& accepted) const;
  /// Whichever of two keys the table has; `first` if it has neither. Refuses both.
  Value either(std::string_view first, std::string_view second) const;

  std::vector<Value> entries() const;
  std::vector<Value> entries(int count) const;

  /// A number as it is written, or the text of an expression.
  std::variant<double, std::string> number_or_text() const;
  /// These three also take an expression of the parameters.
  double number() const;
  double positive() const;
  std::int64_t integer(std::int64_t min, std::int64_t max) const;

  bool flag() const;

  /// Relative to the case file. It is made absolute in the document too, so that the saved case runs from
  /// anywhere.
  std::filesystem::path path() const;

  /// The place of this string among `accepted`, whatever its case.
  int choice(const Names& accepted) const;

  /// Tells the document that an expression needs this parameter.
  void note_use() const;
  /// Tells the document what this key came to. Expressions and choices do that themselves.
  void note_reading(std::string reading) const;
  /// What this key came to in the run that is being resumed, as `note_reading` was told.
  std::optional<std::string> earlier_reading() const;
  /// The same, for a key that came to a number.
  std::optional<double> earlier() const;

  /// "FILE:LINE: KEY `remark`"
  std::string message(std::string_view remark) const;
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  using Step = std::variant<std::string, std::size_t>;
  friend struct Lookup;
  friend class Expression;

  Value child(Step step) const;
  std::string place() const;

  std::shared_ptr<Tree> tree_;
  std::vector<Step> path_;
};

}  // namespace slipstream::config
