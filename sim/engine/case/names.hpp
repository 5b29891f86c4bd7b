// Checks the names of bodies, probes and the like, which become part of monitor columns and file names.
#pragma once

#include "config/value.hpp"
#include "io/files/output_folder.hpp"

namespace slipstream::engine {

/// Throws InputError at `key` unless its name is plain.
inline void require_plain_name(const config::Value& key, const std::string& name) {
  if (!io::is_plain_name(name) || name.front() == '-')
    key.fail("needs another name: up to 64 letters, digits, _ and -, and no - at the start");
}

/// Throws InputError unless the key `name` of `table` is a plain name that no other body, probe, guard or
/// section has.
inline void require_column_name(const config::Value& table, const std::string& name) {
  require_plain_name(table[name], name);
  for (const char* other : {"body", "probes", "guard", "section"}) {
    if (const config::Value twin = table.root()[other][name]; other != table.key() && twin.exists()) {
      table[name].fail("has the same name as " + twin.key() + "; rename one");
    }
  }
}

}  // namespace slipstream::engine
