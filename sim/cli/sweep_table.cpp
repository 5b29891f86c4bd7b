#include "sim/cli/sweep_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/csv.hpp"

namespace slipstream::cli {
namespace {

using Cells = std::vector<std::vector<std::string>>;

/// Returns the header and then a row for each run. The runs may have different monitor columns.
Cells tabulate(const Variations& variations, const std::vector<SweepRun>& runs, const char* number_format) {
  std::vector<std::string> columns;
  for (const SweepRun& run : runs) {
    for (const std::string& column : run.columns) {
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  }
  const auto append = [](std::vector<std::string>& row, const std::vector<std::string>& more) {
    row.insert(row.end(), more.begin(), more.end());
  };
  const auto number = [&](double value) { return fmt::format(fmt::runtime(number_format), value); };
  Cells cells{{"run"}};
  append(cells[0], variations.keys);
  append(cells[0], {"status", "step", "time"});
  append(cells[0], columns);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const SweepRun& run = runs[index];
    std::vector<std::string>& row = cells.emplace_back(1, run.name);
    append(row, variations.values[index]);
    row.push_back(run.status);
    if (const io::Row& last = run.outcome.last_row; !last.values.empty()) {
      append(row, {fmt::to_string(last.stamp.step), number(last.stamp.time)});
      for (const std::string& column : columns) {
        const auto at = std::ranges::find(run.columns, column);
        row.push_back(at == run.columns.end() ? "" : number(last.values[at - run.columns.begin()]));
      }
    }
    row.resize(cells[0].size());
  }
  return cells;
}

}  // namespace

std::string sweep_csv(const Variations& variations, const std::vector<SweepRun>& runs) {
  Cells cells = tabulate(variations, runs, "{}");
  std::string text;
  for (std::size_t line = 0; line < cells.size(); ++line) {
    cells[line].push_back(line == 0 ? "message" : runs[line - 1].message);
    text += io::csv_line(cells[line]);
  }
  return text;
}

std::string sweep_table(const Variations& variations, const std::vector<SweepRun>& runs) {
  constexpr std::size_t line_length = 120;
  const Cells cells = tabulate(variations, runs, "{:.5g}");
  std::vector<std::string> lines(cells.size());
  for (std::size_t column = 0; column < cells[0].size(); ++column) {
    std::size_t width = 0;
    for (const std::vector<std::string>& row : cells) width = std::max(width, row[column].size());
    if (column > variations.keys.size() + 4 && lines[0].size() + width > line_length) break;
    for (std::size_t line = 0; line < cells.size(); ++line)
      lines[line] += fmt::format("{:{}}  ", cells[line][column], width);
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace slipstream::cli
