#include "sim/runner/summary.hpp"

#include <nlohmann/json.hpp>

namespace slipstream::runner {
namespace {

/// Returns the results that the model puts into the summary, such as a permeability.
NamedValues headline_figures(const Summary& summary) {
  NamedValues figures = main_metrics(summary.setup);
  const config::Names names = summary.setup.input().columns();
  const std::vector<double>& row = summary.outcome.last_row.values;
  for (const engine::Column& column : summary.setup.model().columns) {
    if (column.is_in_summary && row.size() == names.size())
      figures.emplace_back(column.name, row[std::ranges::find(names, column.name) - names.begin()]);
  }
  return figures;
}

}  // namespace

const char* status_name(engine::Status status) {
  constexpr std::array names{"finished", "unconverged", "interrupted", "steady",
                             "guard",    "diverged",    "failed"};
  return names.at(static_cast<std::size_t>(status));
}

NamedValues main_metrics(const engine::RunSetup& setup) {
  NamedValues metrics;
  for (const engine::SetupReport::Metric& metric : setup.context.report.metrics) {
    if (std::ranges::count(setup.model().main_metrics, metric.key) > 0)
      metrics.emplace_back(metric.key, metric.value);
  }
  return metrics;
}

std::string to_json(const Summary& summary) {
  const engine::Grid& grid = summary.setup.input().grid;
  const engine::Outcome& outcome = summary.outcome;
  nlohmann::ordered_json json{{"status", status_name(outcome.status)},
                              {"message", outcome.message},
                              {"warnings", summary.warnings},
                              {"steps", outcome.reached.step},
                              {"time", outcome.reached.time},
                              {"time_step", summary.setup.model().clock.time_step},
                              {"cells", engine::count_cells(summary.setup.model().subgrids)},
                              {"grid", std::vector(grid.cells.begin(), grid.cells.begin() + grid.dimensions)},
                              {"spacing", grid.spacing},
                              {"levels", 1 + summary.setup.model().subgrids.back().level},
                              {"devices", summary.devices},
                              {"partitions", summary.partitions},
                              {"ranks", summary.setup.context.comm->size()},
                              {"halo_links_through_host", summary.links_through_host},
                              {"halo_links_through_ipc", summary.links_through_ipc},
                              {"steps_per_pass", summary.steps_per_pass},
                              {"state_bytes", summary.state_bytes},
                              {"pinned_bytes", summary.pinned_bytes},
                              {"mcells_per_second", outcome.mcells_per_second},
                              {"setup_seconds", summary.setup_seconds},
                              {"stepping_seconds", outcome.stepping_seconds},
                              {"stall_seconds", outcome.stall_seconds},
                              {"drain_seconds", outcome.drain_seconds},
                              {"frames_written", outcome.frames_written},
                              {"frames_skipped", outcome.frames_skipped},
                              {"bytes_written", summary.bytes_written},
                              {"version", SLIPSTREAM_VERSION}};
  const engine::RunSetup& setup = summary.setup;
  for (const auto& [key, value] : headline_figures(summary)) json[key] = value;
  if (setup.input().steady) json["steady"] = *setup.input().steady;
  if (setup.restart.is_resumed()) json["resumed_from"] = setup.restart.metadata.step;
  if (const auto& average = setup.input().average) {
    json["average_start"] = setup.model().clock.stamp(average->schedule.first).time;
    json["means"] = nlohmann::ordered_json::object();
  }
  for (const std::string& column : setup.input().columns()) {
    const auto found = outcome.means.find(column);
    if (found == outcome.means.end()) continue;
    const engine::RunningMean& mean = found->second;
    // Append directly, because indexing by name would search all earlier columns.
    json["means"].get_ref<nlohmann::ordered_json::object_t&>().emplace_back(
        column, nlohmann::ordered_json{{"mean", mean.mean},
                                       {"standard_deviation", mean.deviation()},
                                       {"standard_error", mean.standard_error().value_or(std::nan(""))},
                                       {"rows", mean.rows}});
  }
  // A message may hold a path that is not UTF-8.
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace slipstream::runner
