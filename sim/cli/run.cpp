// `slipstream run`. Nothing is written until every check of the input has passed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <ostream>
#include <regex>

#include "sim/cli/commands.hpp"
#include "sim/cli/result_tables.hpp"
#include "sim/report/report.hpp"
#include "sim/runner/job.hpp"
#include "sim/runner/output_folder.hpp"
#include "sim/runner/stop_signals.hpp"

namespace slipstream::cli {
namespace {

std::string quote_for_shell(const std::string& word) {
  if (std::regex_match(word, std::regex("[-A-Za-z0-9_./]+"))) return word;
  return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

std::string announcement(const runner::Summary& summary) {
  constexpr std::size_t max_named = 8;
  const engine::RunSetup& setup = summary.setup;
  const engine::Clock& clock = setup.model().clock;
  const std::string devices = summary.devices.size() > max_named
                                  ? fmt::format("{} devices", summary.devices.size())
                                  : fmt::to_string(fmt::join(summary.devices, ", "));
  const std::string links =
      summary.links_through_host == 0 || setup.input().halos_through_host
          ? ""
          : fmt::format("{} halo links go through the host, because their GPUs cannot copy to each other\n",
                        summary.links_through_host);
  return fmt::format(
      "{} cells of {:g} m; {} steps of {:g} s\nRunning on {}{}{}{}\n{}", describe(setup.input().grid),
      setup.input().grid.spacing, clock.steps, clock.time_step, devices,
      summary.partitions > 1 ? fmt::format(", in {} partitions", summary.partitions) : "",
      setup.context.comm->size() > 1 ? fmt::format(" on {} ranks", setup.context.comm->size()) : "",
      setup.restart.is_resumed() ? ", from " + setup.restart.file.string() : "", links);
}

runner::Progress progress_of(const runner::Job& job, double seconds) {
  const engine::Clock& clock = job.setup().model().clock;
  const auto start = static_cast<double>(job.setup().restart.metadata.step);
  const auto end = static_cast<double>(clock.steps);
  const double step = std::max(job.simulation().steps_done(), start);
  const std::int64_t frames = job.simulation().frames_waiting();
  const std::string backlog = fmt::format("{} frame{} to write", frames, frames == 1 ? "" : "s");
  if (step == end || runner::StopSignals::requested()) return {"Finishing", {}, {backlog}};

  const double batching = (step - start) / seconds;
  const double speed = 1e-6 * engine::count_updates(job.setup().model().subgrids) * batching;
  const std::string left =
      step == start ? "starting"
                    : fmt::format("{}{} left",
                                  job.setup().input().steady || job.setup().model().stop_rule ? "up to " : "",
                                  runner::format_duration((end - step) / batching));
  return {"",
          step / end,
          {left, fmt::format("t = {:#.4g} s", step * clock.time_step), fmt::format("{:.0f} Mcell/s", speed),
           backlog}};
}

void print_result(const runner::Summary& summary, const io::Folder& folder, std::ostream& out) {
  const engine::Outcome& outcome = summary.outcome;
  out << fmt::format(
      "{} at step {}, t = {:g} s: {:.0f} Mcell/s for {:.2f} s, of which {:.2f} s waiting for the disk\n",
      runner::status_name(outcome.status), outcome.reached.step, outcome.reached.time,
      outcome.mcells_per_second, outcome.stepping_seconds, outcome.stall_seconds);
  if (outcome.status != engine::Status::diverged) out << flow_table(summary) << main_results(summary);
  out << fmt::format("{} frames ({:.1f} MB) and monitor.csv are in {}\n", outcome.frames_written,
                     static_cast<double>(summary.bytes_written) / 1e6, folder.root().string());
  for (const engine::Output& output : summary.setup.input().outputs) {
    const io::Path index = folder.index_file({output.series.name, output.series.format});
    if (!std::filesystem::exists(index)) continue;
    out << (output.series.format == io::Format::png
                ? fmt::format("Pictures are in {}\n", (folder.root() / output.series.name).string())
                : fmt::format("Open {} in ParaView\n", index.string()));
  }
  if (io::is_generated(folder.view_file()))
    out << fmt::format("For a ready scene: paraview --script={}\n",
                       quote_for_shell(folder.view_file().string()));
  if (io::is_generated(folder.report_file()))
    out << fmt::format("Open {} in a browser\n", folder.report_file().string());
  if (outcome.has_checkpoint) {
    out << fmt::format("--resume {}goes on from {}\n",
                       outcome.status == engine::Status::interrupted ? "" : "with a later end ",
                       folder.checkpoint_file(outcome.reached.step).string());
  }
  if (summary.setup.context.traced) out << fmt::format("Open {} in Perfetto\n", folder.trace_file().string());
}

/// A kill may have come between the summary and the report.
void add_missing_report(const io::Folder& folder, runner::ProgressDisplay& display) {
  try {
    if (!std::filesystem::exists(folder.report_file())) report::write_report(folder);
  } catch (const std::exception& error) {
    display.print(runner::format_warnings({error.what()}, 0));
  }
}

}  // namespace

int run(const RunOptions& options, const Console& console) {
  const engine::Stopwatch since_start;
  std::optional<runner::Job> job;  // The job must outlive the display, which reads its progress.
  runner::ProgressDisplay display(console, options);
  display.stage("Reading the case");
  std::variant<runner::RunStart, runner::Finished> opened =
      runner::open_run(options, config::Document::read(options.case_file));
  if (const runner::Finished* run = std::get_if<runner::Finished>(&opened)) {
    display.follow({});
    display.print(runner::format_warnings(run->doubts, 0));
    if (!run->warning.empty()) display.print(runner::format_warnings({run->warning}, 0));
    const io::Folder folder(runner::output_root(options), {});
    if (options.comm->is_root()) add_missing_report(folder, display);
    console.out << fmt::format("{} at step {}, t = {:g} s: there is nothing to resume in {}\n", run->status,
                               run->reached.step, run->reached.time, folder.root().string());
    if (options.comm->is_root() && run->warning.empty())
      console.out << main_results(*run, io::read_last_row(folder.monitor_file()));
    return done;
  }
  auto& start = std::get<runner::RunStart>(opened);
  start.setup.context.opened = gpu::now() - since_start.seconds();
  gpu::Devices devices = engine::open_devices(start.setup, options.placement, &start.setup.context.warnings);
  display.stage("Setting up the grid");
  job.emplace(options, std::move(start), std::move(devices), since_start,
              [&](const char* label, std::optional<double> share) { display.stage(label, share); });
  const runner::Summary& summary = job->summary();
  if (!options.quiet) display.print(announcement(summary));
  display.print(runner::format_warnings(summary.warnings, 0));
  const std::size_t shown = summary.warnings.size();

  const runner::StopSignals signals;
  display.follow([&job, stepping = engine::Stopwatch()] { return progress_of(*job, stepping.seconds()); });
  job->execute();
  display.follow({});
  display.print(runner::format_warnings(summary.warnings, shown));
  if (!summary.outcome.message.empty()) display.print(summary.outcome.message + '\n');
  if (summary.outcome.status != engine::Status::failed) print_result(summary, job->folder(), console.out);
  return job->exit_status();
}

}  // namespace slipstream::cli
