// Finds the tables that are valid as they are read, but that could also mean something else.
#pragma once

#include "config/data/csv_columns.hpp"
#include "config/data/csv_table.hpp"

namespace slipstream::config {

/// Returns how the file has been read and how to confirm that, or nothing if there is no doubt. `rows` are in
/// the file's order.
std::string find_csv_doubt(const Value& table, const CsvLayout& layout, const TableRows& rows);

/// Whether the last row could be the sum of those above it.
bool ends_with_sums(const TableRows& rows);

}  // namespace slipstream::config
