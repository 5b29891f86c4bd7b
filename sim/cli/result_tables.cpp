#include "sim/cli/result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace slipstream::cli {
namespace {

/// Returns a column's mean if it has one, and otherwise its last value.
double result_of(const engine::Outcome& outcome, const config::Names& columns, const std::string& column) {
  if (const auto found = outcome.means.find(column); found != outcome.means.end() && found->second.rows > 0)
    return found->second.mean;
  return outcome.last_row.values.at(std::ranges::find(columns, column) - columns.begin());
}

bool has_stopped_early(const engine::Outcome& outcome) {
  return outcome.status == engine::Status::interrupted || outcome.status == engine::Status::guard;
}

/// `look_up(column)` returns a value and its standard error. Either may be NaN.
std::string list_results(bool is_early, const runner::NamedValues& metrics,
                         const std::vector<engine::MainResult>& all,
                         const std::function<std::array<double, 2>(const std::string&)>& look_up) {
  constexpr std::size_t max_shown = 12;
  std::vector<std::pair<std::string, std::string>> lines;
  for (const auto& [key, value] : metrics) lines.emplace_back(key, fmt::format("{:.5g}", value));
  bool has_errors = false;
  for (const auto& [column, unit] : std::span(all).first(std::min(all.size(), max_shown))) {
    const auto [value, error] = look_up(column);
    has_errors = has_errors || !std::isnan(error);
    const std::string text =
        fmt::format("{:.5g}{}{}{}", value, std::isnan(error) ? "" : fmt::format(" +- {:.2g}", error),
                    unit.empty() ? "" : " ", unit);
    lines.emplace_back(column, std::isnan(value) ? "unknown" : text);
  }
  if (lines.empty()) return "";

  std::size_t width = 0;
  for (const auto& [name, value] : lines) width = std::max(width, name.size());
  std::string text = fmt::format("Results{}{}:\n",
                                 is_early     ? " so far"
                                 : has_errors ? ""
                                              : " at the end",
                                 has_errors ? ", with the standard errors of means" : "");
  for (const auto& [name, value] : lines) text += fmt::format("  {:{}}  {}\n", name, width, value);
  if (all.size() > max_shown) text += fmt::format("  and {} more in the report\n", all.size() - max_shown);
  return text;
}

}  // namespace

std::string main_results(const runner::Summary& summary) {
  const engine::Outcome& outcome = summary.outcome;
  const config::Names columns = summary.setup.input().columns();
  if (outcome.last_row.values.size() != columns.size()) return "";
  const runner::NamedValues metrics = runner::main_metrics(summary.setup);
  const bool is_early = has_stopped_early(outcome);
  return list_results(is_early, metrics, summary.setup.model().main_results, [&](const std::string& column) {
    const auto found = outcome.means.find(column);
    const auto error = found == outcome.means.end() ? std::nullopt : found->second.standard_error();
    return std::array{result_of(outcome, columns, column), error.value_or(std::nan(""))};
  });
}

std::string main_results(const runner::Finished& run, const io::LastRow& last) {
  return list_results(false, run.main_metrics, run.main_results, [&](const std::string& column) {
    if (run.means.contains(column)) return run.means.at(column);
    const std::size_t number = std::ranges::find(last.columns, column) - last.columns.begin();
    return std::array{number < last.row.values.size() ? last.row.values[number] : std::nan(""), std::nan("")};
  });
}

std::string flow_table(const runner::Summary& summary) {
  const engine::Outcome& outcome = summary.outcome;
  const config::Names columns = summary.setup.input().columns();
  if (outcome.last_row.values.size() != columns.size()) return "";
  const auto value = [&](const std::string& column) { return result_of(outcome, columns, column); };
  double inflow = 0;
  for (const engine::SetupReport::Opening& opening : summary.setup.context.report.openings)
    inflow += std::max(value(opening.name + ".flow_rate"), 0.0);
  if (!(inflow > 0)) return "";

  constexpr std::string_view ending = ".flow_rate";
  const std::string title = has_stopped_early(outcome) ? "So far"
                            : outcome.means.empty()    ? "At the end"
                                                       : "Means";
  config::Names names;
  std::size_t width = title.size();
  for (const std::string& column : columns) {
    if (column.ends_with(ending))
      width = std::max(width, names.emplace_back(column, 0, column.size() - ending.size()).size());
  }
  std::string text = fmt::format("{:{}}  flow rate in m^{}/s  of the inflow  pressure in Pa\n", title, width,
                                 summary.setup.input().grid.dimensions);
  for (const std::string& name : names) {
    const double rate = value(name + ".flow_rate");
    text += fmt::format("{:{}}  {:18.5g}  {:12.1f}%  {:14.5g}\n", name, width, rate,
                        100 * std::abs(rate) / inflow, value(name + ".pressure"));
  }
  return text;
}

}  // namespace slipstream::cli
