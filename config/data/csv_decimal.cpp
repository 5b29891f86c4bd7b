#include "config/data/csv_decimal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/data/csv_number.hpp"

namespace slipstream::config {
namespace {

struct PlacedCell {
  const CsvRow* row = nullptr;
  std::string_view text;
};

/// Holds the first cell of each kind that bears on the decimal mark.
struct DecimalEvidence {
  PlacedCell needs_point;
  PlacedCell needs_comma;
  PlacedCell unclear_point;      ///< This is a cell such as 1.234.
  PlacedCell unclear_comma;      ///< This is a cell such as 1,234.
  bool shows_thousands = false;  ///< Some cell, such as 1.234,5, can only have a thousands separator.
};

/// Throws for the first cell that is not a number with either mark.
DecimalEvidence survey_decimal_marks(const CsvFile& file, const CsvLayout& layout,
                                     const CsvColumns& columns) {
  DecimalEvidence evidence;
  for (const CsvRow& row : layout.data) {
    for (const std::size_t column : columns) {
      const std::string_view cell = row.cell(column);
      if (cell.empty()) {
        file.fail(
            row, row.text,
            fmt::format(
                "but expected a number in column {}; fill it in, or start the line with # if it is not data",
                column + 1));
      }
      const auto with_point = parse_cell_number(cell, '.');
      const auto with_comma = parse_cell_number(cell, ',');
      const auto note = [&](PlacedCell& first) {
        if (first.row == nullptr) first = {&row, cell};
      };
      if (with_point && with_comma) {
        if (with_comma->has_other_mark) note(evidence.unclear_point);
        if (with_point->has_other_mark) note(evidence.unclear_comma);
      } else if (const auto& number = with_point ? with_point : with_comma) {
        note(with_point ? evidence.needs_point : evidence.needs_comma);
        evidence.shows_thousands = evidence.shows_thousands || number->has_other_mark;
      } else {
        file.fail(
            row, cell,
            fmt::format("but expected a finite number in column {}; {}", column + 1, remedy_for_cell(cell)));
      }
    }
  }
  return evidence;
}

char infer_decimal_mark(const CsvFile& file, const DecimalEvidence& evidence, char separator) {
  const PlacedCell& point = evidence.needs_point;
  const PlacedCell& comma = evidence.needs_comma;
  if (point.row != nullptr && comma.row != nullptr) {
    const auto& [earlier, later] =
        std::minmax(point, comma, [](const auto& one, const auto& other) { return one.row < other.row; });
    file.fail(*later.row, later.text,
              fmt::format("but line {} has {}; use either decimal points or decimal commas throughout",
                          earlier.row->line, quote_csv_text(earlier.text)));
  }
  const bool is_comma = comma.row != nullptr;
  const bool is_point = point.row != nullptr || (!is_comma && separator == ',');
  // Among decimal commas, 1.234 may be a slip of the hand, unless the file shows thousands separators
  // elsewhere.
  for (const auto& [cell, is_decimal] :
       {std::pair(evidence.unclear_comma, is_comma), std::pair(evidence.unclear_point, is_point)}) {
    if (cell.row == nullptr || is_decimal || evidence.shows_thousands) continue;
    file.fail(
        *cell.row, cell.text,
        R"(which could have decimals or thousands; name the decimal mark with decimal = "point" or decimal = "comma")");
  }
  return is_comma ? ',' : '.';
}

}  // namespace

bool could_be_one_column(const CsvLayout& layout) {
  return layout.separator == ',' && std::ranges::all_of(layout.data, [](const CsvRow& row) {
           return row.width == 2 && parse_cell_number(row.text, ',');
         });
}

TableRows read_csv_numbers(const CsvFile& file, const CsvLayout& layout, const CsvColumns& columns,
                           const Value& decimal) {
  const DecimalEvidence evidence = survey_decimal_marks(file, layout, columns);
  const Names mark_names{"point", "comma"};
  const char mark = decimal.exists() ? ".,"[decimal.choice(mark_names)]
                                     : infer_decimal_mark(file, evidence, layout.separator);

  const bool has_one_name = layout.heading() != nullptr && layout.heading()->width == 1;
  if ((decimal.exists() ? mark == ',' : has_one_name) && could_be_one_column(layout)) {
    file.fail(
        layout.data[0], layout.data[0].text,
        R"(which could be one column with decimal commas, but expected two; if there are two, set decimal = "point")");
  }

  const auto read = [&](const CsvRow& row, std::size_t column) {
    if (const auto number = parse_cell_number(row.cell(column), mark)) return number->value;
    file.fail(row, row.cell(column),
              fmt::format("but expected a number with a decimal {}; correct it, or change {}",
                          mark_names[mark == '.' ? 0 : 1], decimal.key()));
  };
  TableRows rows;
  for (const CsvRow& row : layout.data) {
    rows.arguments.push_back(read(row, columns[0]));
    rows.values.push_back(read(row, columns[1]));
  }
  return rows;
}

}  // namespace slipstream::config
