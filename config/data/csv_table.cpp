#include "config/data/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "config/data/csv_decimal.hpp"
#include "config/data/csv_doubts.hpp"

namespace slipstream::config {
namespace {

/// For columns without names, pandas writes the header "0,1", and it gives every real number a point.
void refuse_numbered_header(const CsvFile& file, const CsvLayout& layout) {
  const CsvRow& first = layout.data[0];
  if (!layout.above.empty() || first.cell(0) != "0" || first.cell(1) != "1") return;
  const auto has_point = [](const CsvRow& row) {
    return row.cell(1).find_first_of(".,e") != std::string_view::npos;
  };
  if (!std::all_of(layout.data.begin() + 1, layout.data.end(), has_point)) return;
  file.fail(first, first.text,
            "which could be data or the numbers of the columns; remove the line, or add a header above it if "
            "it is data");
}

/// The sum of the arguments would pass for one more argument in ascending order.
void refuse_row_of_sums(const CsvFile& file, const CsvLayout& layout, const TableRows& rows) {
  // In a shorter table, such as 0, 1, 2, 3, the last row is often the sum by chance.
  if (rows.arguments.size() < 5 || !ends_with_sums(rows)) return;
  file.fail(layout.data.back(), layout.data.back().text,
            "which is the sum of the rows above it; remove the line, or write it twice if it is data");
}

void refuse_compact_dates(const CsvFile& file, const CsvLayout& layout, const TableRows& rows,
                          std::size_t column) {
  const auto is_date = [](double argument) {
    if (argument < 1900'00'00 || argument > 2100'00'00 || argument != std::floor(argument)) return false;
    const int digits = static_cast<int>(argument);
    return (std::chrono::year(digits / 10000) / (digits / 100 % 100) / (digits % 100)).ok();
  };
  if (!std::ranges::all_of(rows.arguments, is_date)) return;
  file.fail(layout.data[0], layout.data[0].cell(column),
            "in a column of dates, but expected numbers; write them as the seconds since the start");
}

/// Returns the rows in ascending order, without those that repeat the row before them.
TableRows in_ascending_order(const CsvFile& file, const CsvLayout& layout, const TableRows& rows,
                             std::size_t column, bool allows_jumps) {
  TableRows result{{rows.arguments[0]}, {rows.values[0]}};
  int direction = 0;
  bool follows_jump = false;
  for (std::size_t index = 1; index < rows.arguments.size(); ++index) {
    const double argument = rows.arguments[index];
    const auto fail = [&](std::string_view problem) {
      const CsvRow& previous = layout.data[index - 1];
      file.fail(layout.data[index], layout.data[index].cell(column),
                fmt::format("after {} on line {}, {}", quote_csv_text(previous.cell(column)), previous.line,
                            problem));
    };
    const bool is_jump = argument == result.arguments.back();
    if (is_jump) {
      if (rows.values[index] == result.values.back()) continue;
      if (!allows_jumps)
        fail("so one argument has two values; correct it, or set jumps = true if the value jumps there");
      if (follows_jump) fail("so one argument has three values, but a jump has two; remove one of the rows");
    } else {
      const int step = argument > result.arguments.back() ? 1 : -1;
      if (step == -direction) {
        fail(fmt::format("but expected the arguments to keep {}; sort the rows by column {}",
                         direction > 0 ? "rising" : "falling", column + 1));
      }
      direction = step;
    }
    follows_jump = is_jump;
    result.arguments.push_back(argument);
    result.values.push_back(rows.values[index]);
  }
  if (direction == 0) {
    file.fail(layout.data[0], layout.data[0].text,
              "but expected at least two rows with different arguments; add a row");
  }
  if (direction < 0) {
    std::ranges::reverse(result.arguments);
    std::ranges::reverse(result.values);
  }
  return result;
}

}  // namespace

Names csv_table_keys() {
  return {"file", "columns", "decimal", "jumps"};
}

TableRows read_csv_table(const Value& table) {
  const bool allows_jumps = table["jumps"].exists() && table["jumps"].flag();
  const CsvFile file(table["file"]);
  const CsvLayout layout = find_csv_layout(file);
  const CsvColumns columns = choose_csv_columns(file, layout, table["columns"]);
  const TableRows rows = read_csv_numbers(file, layout, columns, table["decimal"]);
  if (layout.data.size() > 1) refuse_numbered_header(file, layout);
  refuse_row_of_sums(file, layout, rows);
  refuse_compact_dates(file, layout, rows, columns[0]);
  TableRows sorted = in_ascending_order(file, layout, rows, columns[0], allows_jumps);
  sorted.doubt = find_csv_doubt(table, layout, rows);
  return sorted;
}

}  // namespace slipstream::config
