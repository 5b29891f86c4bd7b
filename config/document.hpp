// A case file in memory, with its overrides.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "config/value.hpp"

namespace slipstream::config {

/// Copies share their contents. All functions throw InputError for bad input.
class Document {
 public:
  /// The text of a case file.
  static std::string read(const std::filesystem::path& path);
  /// Messages call the text `file_name`.
  Document(std::string_view text, const std::string& file_name);

  /// Applies a `--set KEY=VALUE`.
  void set(std::string_view assignment);

  /// Once the case has been read: refuses a parameter that `set` has made and nothing uses, as a misspelling.
  void refuse_unused_parameters() const;

  /// Lets keys ask what they came to in the run that is being resumed.
  void set_earlier(Settings settings);
  /// What the keys under these names have come to, as far as they have been read.
  Settings settings(const Names& names) const;

  Value root() const { return Value(tree_); }

  /// As TOML, with the overrides and every default that has been asked for.
  std::string text() const;

 private:
  std::shared_ptr<Tree> tree_;
};

/// Whether `set` with one of these dotted keys removes the other.
bool are_alternatives(std::string_view one, std::string_view other);

}  // namespace slipstream::config
