// Reads a table of one argument and one value from a CSV file.
#pragma once

#include <vector>

#include "config/value.hpp"

namespace slipstream::config {

/// Holds at least two rows, with ascending arguments. Only with `jumps = true` can two rows share an
/// argument. The first of them then has the value below the jump, and the second the value above it.
struct TableRows {
  std::vector<double> arguments;
  std::vector<double> values;
  std::string doubt{};  ///< It is empty unless the file could also mean something else.
};

/// Returns the keys that read_csv_table reads from a [table.NAME].
Names csv_table_keys();

/// Throws InputError, which names the file, its line, the text found and the remedy.
TableRows read_csv_table(const Value& table);

}  // namespace slipstream::config
