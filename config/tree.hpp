// What a Document holds. Only config's own sources include this, so that nothing else compiles toml++.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "config/value.hpp"

namespace slipstream::config {

class Parameters;

struct Tree {
  std::string file_name;
  toml::table root;
  /// The dotted keys that came from the command line, and so have no line in the file.
  std::vector<std::string> overridden;
  /// The parameters that an override has made, and no expression has used yet.
  std::vector<std::string> unused_parameters;
  std::shared_ptr<Parameters> parameters;  ///< Expressions fill this, and an override empties it.
  Settings readings;                       ///< Of the keys that have been read.
  Settings earlier;                        ///< Of the run that is being resumed.
};

/// Applies one KEY=VALUE.
void apply_override(Tree& tree, std::string_view assignment);

}  // namespace slipstream::config
