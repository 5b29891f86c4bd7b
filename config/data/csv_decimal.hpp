// Reads two columns of a CSV file as numbers, once it is certain whether they have decimal points or commas.
#pragma once

#include "config/data/csv_columns.hpp"
#include "config/data/csv_table.hpp"

namespace slipstream::config {

/// Returns one entry for each row of data, in the order of the file. The key `decimal` need not exist.
TableRows read_csv_numbers(const CsvFile& file, const CsvLayout& layout, const CsvColumns& columns,
                           const Value& decimal);

/// The line "1,5" is two whole numbers, or one number with a decimal comma.
bool could_be_one_column(const CsvLayout& layout);

}  // namespace slipstream::config
