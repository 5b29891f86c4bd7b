#include "config/data/csv_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <regex>

#include "config/data/csv_decimal.hpp"

namespace slipstream::config {
namespace {

bool is_monotonic(const std::vector<double>& column) {
  return std::ranges::adjacent_find(column, std::greater_equal()) == column.end() ||
         std::ranges::adjacent_find(column, std::less_equal()) == column.end();
}

/// A row such as "O,O" or "zero,calm" names no columns.
bool could_be_data_in_words(const CsvRow& row) {
  constexpr std::array words{"O", "o", "zero", "Zero", "nil", "calm", "ground"};
  return row.cells.size() == 2 &&
         (row.cells[0] == row.cells[1] || std::ranges::find_first_of(row.cells, words) != row.cells.end());
}

std::string find_doubt_without_header(const Value& table, const CsvLayout& layout, const TableRows& rows) {
  const auto read_as = [&](std::string_view other) {
    return fmt::format(
        "has no clear header, so line {} is read as the argument {:g} with the value {:g}, but {}; add a "
        "header, or set columns, to say which is meant",
        layout.data[0].line, rows.arguments[0], rows.values[0], other);
  };
  if (!table["decimal"].exists() && could_be_one_column(layout))
    return read_as("the file could be one column with decimal commas");
  if (rows.arguments.size() == 2 && rows.arguments[1] != rows.values[0])
    return read_as("its data could run along the rows");
  if (is_monotonic(rows.values) && rows.values != rows.arguments)
    return read_as("the columns could be the other way round");
  return {};
}

/// The comma in "Speed, m/s" belongs to the text if the data have no space after theirs.
bool could_name_columns(const CsvLayout& layout, const CsvRow& row) {
  const auto is_spaced = [](const CsvRow& line) { return line.text.find(", ") != std::string_view::npos; };
  return row.cells.size() >= 2 && (layout.separator != ',' || !is_spaced(row) || is_spaced(layout.data[0]));
}

/// Most tables give a speed as their value.
bool puts_speed_first(const CsvRow& row) {
  const std::regex speed(R"(m/s|km/h|mph|knots|wind|speed|veloc|vitesse)", std::regex::icase);
  const auto names_speed = [&](std::string_view cell) {
    return std::regex_search(cell.begin(), cell.end(), speed);
  };
  return row.cells.size() == 2 && names_speed(row.cells[0]) && !names_speed(row.cells[1]);
}

/// Whether a row holds the sum of the other arguments, and about the sum or the mean of the other values.
bool could_be_totals(const TableRows& rows, std::size_t row) {
  const auto others = [&](const std::vector<double>& column) {
    return std::accumulate(column.begin(), column.end(), 0.0) - column[row];
  };
  const auto is_near = [](double one, double other, double share) {
    return std::abs(one - other) <= share * std::abs(other);
  };
  const std::vector<double>& arguments = rows.arguments;
  const auto count = static_cast<double>(arguments.size() - 1);
  // Among evenly spaced arguments, such as 0, 1, 2, 3, one is often the sum by chance.
  if (count < 2 || is_near(arguments.back() - arguments.front(), count * (arguments[1] - arguments[0]), 1e-6))
    return false;
  return is_near(arguments[row], others(arguments), 0.01) &&
         (is_near(rows.values[row], others(rows.values), 0.05) ||
          is_near(rows.values[row], others(rows.values) / count, 0.05));
}

}  // namespace

bool ends_with_sums(const TableRows& rows) {
  const auto ends_with_sum = [](const std::vector<double>& column) {
    const double sum = std::accumulate(column.begin(), column.end() - 1, 0.0);
    return std::abs(column.back() - sum) <= 1e-3 * std::abs(sum);  // A spreadsheet saves rounded numbers.
  };
  return rows.arguments.size() > 2 && ends_with_sum(rows.arguments) && ends_with_sum(rows.values);
}

std::string find_csv_doubt(const Value& table, const CsvLayout& layout, const TableRows& rows) {
  const bool totals_come_last = ends_with_sums(rows) || could_be_totals(rows, rows.arguments.size() - 1);
  if (totals_come_last || could_be_totals(rows, 0)) {
    return fmt::format(
        "may have the totals of its columns on line {}, which is read as data; remove the line, or write it "
        "twice if it is data",
        (totals_come_last ? layout.data.back() : layout.data.front()).line);
  }
  const auto is_text = [](const CsvRow& row) { return !row.is_comment; };
  if (std::ranges::count_if(layout.above, is_text) == 1 && could_be_data_in_words(*layout.heading())) {
    return fmt::format(
        "has {} on line {}, which is skipped as a header; if it is data, write it in numbers, and "
        "otherwise start it with #",
        quote_csv_text(layout.heading()->text), layout.heading()->line);
  }
  if (table["columns"].exists()) return {};
  const auto header = std::find_if(layout.above.rbegin(), layout.above.rend(),
                                   std::bind_front(could_name_columns, std::cref(layout)));
  if (header == layout.above.rend()) return find_doubt_without_header(table, layout, rows);
  if (!puts_speed_first(*header) || !is_monotonic(rows.values)) return {};
  return fmt::format(
      "has {} as its argument, and {} as its value; set columns = [2, 1] to swap them, or [1, 2] to keep "
      "them",
      quote_csv_text(header->cells[0]), quote_csv_text(header->cells[1]));
}

}  // namespace slipstream::config
