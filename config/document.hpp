// A case file in memory, with its overrides.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "config/data/sampled_field.hpp"
#include "config/value.hpp"

namespace slipstream::config {

/// Copies of a Document share their contents. All functions throw InputError for bad input.
class Document {
 public:
  /// Returns the text of a case file.
  static std::string read(const std::filesystem::path& path);
  /// Parses `text`. Error messages refer to it as `file_name`.
  Document(std::string_view text, const std::string& file_name);

  /// Applies a `--set KEY=VALUE`.
  void set(std::string_view assignment);

  /// Throws if `set` added a parameter that nothing uses, a likely typo. Call it after reading the case.
  void refuse_unused_parameters() const;

  /// Lets the keys that vary in space take files.
  void set_field_reader(FieldReader reader) const;
  /// Returns a warning for each table that is ambiguous, or has so far been used far beyond its rows.
  std::vector<std::string> warnings_of_tables() const;

  /// Supplies the settings of the run that is being resumed, for `Value::earlier`.
  void set_earlier(Settings settings);
  /// Returns the evaluated values of the keys under `names` that have been read so far.
  Settings settings(const Names& names) const;

  Value root() const { return Value(tree_); }

  /// Returns the case as TOML, including the overrides and every default that has been used.
  std::string text() const;

 private:
  std::shared_ptr<Tree> tree_;
};

/// Returns whether two dotted keys exclude each other, so that `set` with one removes the other.
bool are_alternatives(std::string_view one, std::string_view other);

}  // namespace slipstream::config
