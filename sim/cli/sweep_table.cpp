#include "sim/cli/sweep_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/text/csv.hpp"

namespace slipstream::cli {
namespace {

using Cells = std::vector<std::vector<std::string>>;

/// Runs may differ in their monitors' columns.
config::Names all_columns(const std::vector<SweepRun>& runs) {
  config::Names columns;
  std::set<std::string> seen;
  for (const SweepRun& run : runs) {
    for (const std::string& column : run.columns) {
      if (seen.insert(column).second) columns.push_back(column);
    }
  }
  return columns;
}

bool has_means(const std::vector<SweepRun>& runs) {
  return std::ranges::any_of(runs, [](const SweepRun& run) { return !run.means.empty(); });
}

bool ended_before_average(const SweepRun& run) {
  return run.means.empty() &&
         (run.status == "steady" || run.status == "finished" || run.status == "unconverged");
}

/// Builds a table column by column. It has a header, and then a row for each run.
class Table {
 public:
  Table(const Variations& variations, const std::vector<SweepRun>& runs, const char* number_format)
      : cells(runs.size() + 1), runs_(runs), number_format_(number_format) {
    add("run", [](const SweepRun& run) { return run.name; });
    for (std::size_t key = 0; key < variations.keys.size(); ++key)
      add(variations.keys[key],
          [&](const SweepRun& run) { return variations.values[&run - runs.data()][key]; });
    add("status", [](const SweepRun& run) { return run.status; });
    add("step", [](const SweepRun& run) {
      return has_row(run) ? fmt::to_string(run.outcome.last_row.stamp.step) : "";
    });
    add("time",
        [&](const SweepRun& run) { return has_row(run) ? number(run.outcome.last_row.stamp.time) : ""; });
  }

  void add(const std::string& title, const std::function<std::string(const SweepRun&)>& text) {
    cells[0].push_back(title);
    for (std::size_t index = 0; index < runs_.size(); ++index) cells[index + 1].push_back(text(runs_[index]));
  }

  std::string last_value(const SweepRun& run, const std::string& column) const {
    const auto at = std::ranges::find(run.columns, column);
    return at == run.columns.end() || !has_row(run)
               ? ""
               : number(run.outcome.last_row.values[at - run.columns.begin()]);
  }

  void add_last_values(const std::string& column) {
    add(column, [&](const SweepRun& run) { return last_value(run, column); });
  }

  std::string number(double value) const { return fmt::format(fmt::runtime(number_format_), value); }

  Cells cells;

 private:
  static bool has_row(const SweepRun& run) { return !run.outcome.last_row.values.empty(); }

  const std::vector<SweepRun>& runs_;
  const char* number_format_;
};

/// Columns of a lower rank come first in the text table.
int rank_of(const std::string& column) {
  constexpr std::array marks{".coefficient_", ".force_", ".flow_rate", ".pressure"};
  return static_cast<int>(
      std::ranges::find_if(marks, [&](const char* mark) { return column.find(mark) != std::string::npos; }) -
      marks.begin());
}

}  // namespace

std::string sweep_csv(const Variations& variations, const std::vector<SweepRun>& runs) {
  Table table(variations, runs, "{}");
  const config::Names columns = all_columns(runs);
  for (const std::string& column : columns) table.add_last_values(column);
  for (const std::string& column : has_means(runs) ? columns : config::Names{}) {
    for (const int entry : {0, 1}) {
      table.add(column + (entry == 0 ? ".mean" : ".standard_error"), [&](const SweepRun& run) {
        return run.means.contains(column) && !std::isnan(run.means.at(column)[entry])
                   ? table.number(run.means.at(column)[entry])
                   : "";
      });
    }
  }
  table.add("message", [](const SweepRun& run) { return run.message; });
  std::string text;
  for (const std::vector<std::string>& row : table.cells) text += io::csv_line(row);
  return text;
}

std::string sweep_table(const Variations& variations, const std::vector<SweepRun>& runs) {
  constexpr std::size_t line_length = 120;
  Table table(variations, runs, "{:.5g}");
  config::Names columns = all_columns(runs);
  std::ranges::stable_sort(columns, {}, rank_of);
  const std::vector<engine::MainResult>& first = std::ranges::max_element(runs, {}, [](const SweepRun& run) {
                                                   return run.main_results.size();
                                                 })->main_results;
  std::ranges::stable_sort(columns, {}, [&](const std::string& column) {
    return std::ranges::find(first, column, &engine::MainResult::column);
  });
  columns.resize(std::min<std::size_t>(columns.size(), line_length / 2));
  for (const std::string& column : columns) {
    if (std::ranges::none_of(runs, [&](const SweepRun& run) { return run.means.contains(column); })) {
      table.add_last_values(column);
      continue;
    }
    table.add(column, [&](const SweepRun& run) {
      if (!run.means.contains(column)) return ended_before_average(run) ? table.last_value(run, column) : "";
      const auto [mean, error] = run.means.at(column);
      return table.number(mean) + (std::isnan(error) ? "" : fmt::format(" +- {:.2g}", error));
    });
  }

  const Cells& cells = table.cells;
  std::vector<std::string> lines(cells.size());
  for (std::size_t column = 0; column < cells[0].size(); ++column) {
    std::size_t width = 0;
    for (const std::vector<std::string>& row : cells) width = std::max(width, row[column].size());
    if (column > variations.keys.size() + 3 + std::clamp<std::size_t>(first.size(), 2, 4) &&
        lines[0].size() + width > line_length)
      break;
    for (std::size_t line = 0; line < cells.size(); ++line)
      lines[line] += fmt::format("{:{}}  ", cells[line][column], width);
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  if (columns.empty()) return text;
  if (!has_means(runs))
    return text + "These are the values at the last step. If they fluctuate, add [average] to get means.\n";
  return text + "These are means, with their standard errors." +
         (std::ranges::any_of(runs, ended_before_average)
              ? " Runs that ended before average.start show their last values.\n"
              : "\n");
}

}  // namespace slipstream::cli
