#include "sim/runner/run_start.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/range/adaptor/reversed.hpp>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "config/error.hpp"
#include "sim/engine/restart/checkpoints.hpp"
#include "sim/runner/loading.hpp"
#include "sim/runner/output_folder.hpp"

namespace slipstream::runner {
namespace {

engine::RunSetup load_same_case(const RunOptions& options, std::string_view text,
                                const config::Settings& earlier) {
  config::Document document = open_document(options, text);
  document.set_earlier(earlier);
  const std::string place = output_root(options);
  std::optional<engine::RunSetup> setup;
  try {
    setup.emplace(engine::read_case(document, options.models));
  } catch (const config::InputError&) {
    // A changed setting can make the earlier time step unstable. Report the change then, not the step.
    engine::require_same_settings(earlier, engine::settings_so_far(document, options.models), false, place);
    throw;
  }
  engine::require_same_settings(earlier, setup->input().settings, true, place);
  return std::move(*setup);
}

/// What an earlier run has left in the folder. Only the root rank looks, and tells the others. NFS caches
/// file lookups for a while, so a node that had looked would miss what the root rank creates or removes.
struct EarlierRun {
  EarlierRun(const io::Folder& folder, io::Communicator& comm) {
    nlohmann::json facts;
    if (comm.is_root()) {
      const auto found = nlohmann::json::parse(std::ifstream(folder.summary_file()), nullptr, false);
      facts = {{"summary", found.is_object() ? found : nlohmann::json()},
               {"settings", engine::read_settings(folder.earlier_contents().settings)},
               {"has_results", folder.holds_a_run()},
               {"checkpoints", nlohmann::json::array()}};
      for (const auto& [step, file] : folder.checkpoints()) facts["checkpoints"].push_back(step);
    }
    facts = nlohmann::json::parse(comm.broadcast(facts.dump()));
    summary = facts["summary"];
    facts["settings"].get_to(settings);
    has_results = facts["has_results"];
    facts["checkpoints"].get_to(checkpoint_steps);
  }

  nlohmann::json summary;
  config::Settings settings;
  bool has_results = false;
  std::vector<std::int64_t> checkpoint_steps;  ///< They are sorted in rising order.
};

/// Returns the earlier run's status and last step, if its summary shows that it came to its end.
std::optional<Finished> find_end(const nlohmann::json& summary) {
  if (!summary.is_object()) return std::nullopt;
  Finished run{summary.value("status", ""),
               {summary.value("steps", std::int64_t{0}), summary.value("time", 0.0)}};
  if (run.status != "finished" && run.status != "unconverged" && run.status != "steady") return std::nullopt;
  const nlohmann::json means = summary.value("means", nlohmann::json::object());
  for (const auto& [column, entry] : means.items()) {
    const auto number = [&mean = entry](const char* key) {
      return mean.contains(key) && mean[key].is_number() ? mean[key].get<double>() : std::nan("");
    };
    run.means[column] = {number("mean"), number("standard_error")};
  }
  return run;
}

engine::Warnings find_doubts(const engine::RunSetup& setup, const nlohmann::json& summary) {
  engine::Warnings doubts;
  for (const std::string& warning : summary.value("warnings", engine::Warnings{}))
    doubts.push_back("(from that run) " + warning);
  const std::optional<engine::Average>& average = setup.input().average;
  if (!average) return doubts;
  const engine::Clock& clock = setup.model().clock;
  const double start = clock.stamp(average->schedule.first).time;
  const double earlier = summary.value("average_start", start);  // The first release did not write it.
  const bool has_means = summary.contains("means");
  if (has_means && std::abs(earlier - start) < clock.time_step / 2) return doubts;
  doubts.push_back(fmt::format(
      "the run has ended, so the new average.start has no effect, and {}; start again with --overwrite",
      has_means ? fmt::format("its means are still those from t = {:g} s", earlier)
                : "its results are still those of the last step"));
  return doubts;
}

/// A run that ended after its newest checkpoint is redone from there. Throws if that would lose a frame.
void require_no_lost_frames(const engine::RunSetup& setup, const io::Folder& folder,
                            const EarlierRun& earlier) {
  const std::optional<Finished> run = find_end(earlier.summary);
  if (!run) return;
  const std::int64_t kept = setup.restart.is_resumed() ? setup.restart.metadata.step : -1;
  for (const io::Folder::Stream& stream : folder.earlier_contents().streams) {
    for (const auto& frame : folder.frames(stream)) {
      const auto writes_it = [&](const engine::Output& output) {
        return stream == io::Folder::Stream{output.series.name, output.series.format} &&
               output.schedule.due(frame.first, frame.first == run->reached.step);
      };
      if (frame.first <= kept || std::ranges::any_of(setup.input().outputs, writes_it)) continue;
      throw config::InputError(fmt::format(
          "the run in {} left no checkpoint at its end, so --resume would go back to step {}, and remove {} "
          "without writing it again; keep that stream's schedule, move its frames away, or choose another "
          "--out",
          folder.root().string(), setup.restart.metadata.step, frame.second.string()));
    }
  }
}

void warn_of_changed_streams(engine::RunSetup& setup, const io::Folder& folder) {
  const std::map<std::string, std::string> layouts = folder.earlier_contents().layouts;
  for (const engine::Output& output : setup.input().outputs) {
    const auto earlier = layouts.find(output.series.name);
    if (earlier == layouts.end() || earlier->second == layout_of(output.series)) continue;
    setup.context.warnings.push_back(
        fmt::format("output.{} covers other cells or has other fields than its frames up to step {}. "
                    "ParaView takes the extent of a whole series from its first frame, so open the later "
                    "frames by themselves, or give the stream a new name",
                    output.series.name, setup.restart.metadata.step));
  }
}

void warn_of_lost_rows(engine::RunSetup& setup, const io::Folder& folder) {
  const engine::RestartMetadata& metadata = setup.restart.metadata;
  const double period = setup.input().monitor.period;
  // A checkpoint of the first release does not say where its last row was.
  const std::int64_t expected =
      metadata.rows.last_step >= 0
          ? metadata.rows.last_step
          : std::llround(std::floor(static_cast<double>(metadata.step) / period) * period);
  const std::vector<std::int64_t> steps = io::read_row_steps(folder.monitor_file(), metadata.step);
  const std::int64_t last = steps.empty() ? -1 : steps.back();
  if (last >= expected && std::ssize(steps) >= metadata.rows.count) return;
  setup.context.warnings.push_back(
      fmt::format("{} has lost {}, and the run goes on from step {}, so the file will have a gap; only "
                  "--overwrite fills it",
                  folder.monitor_file().string(),
                  last < 0          ? "all its rows"
                  : last < expected ? fmt::format("its rows after step {}", last)
                                    : "some of its rows",
                  metadata.step));
}

engine::RunSetup load_from_the_beginning(const RunOptions& options, std::string_view text,
                                         const io::Folder& folder, const EarlierRun& earlier) {
  if (!earlier.has_results) return load_case(options, text);
  if (earlier.settings.empty()) {
    throw config::InputError(
        folder.root().string() +
        " holds results that cannot be resumed; use --overwrite, or choose another --out");
  }
  engine::RunSetup setup = load_same_case(options, text, earlier.settings);
  setup.context.warnings.push_back(folder.root().string() +
                                   " has no checkpoint, so the run starts from the beginning");
  return setup;
}

RunStart open_to_resume(const RunOptions& options, std::string_view text, const io::Folder& folder,
                        const EarlierRun& earlier) {
  std::vector<io::Path> damaged;
  engine::Warnings warnings;
  for (const std::int64_t step : boost::adaptors::reverse(earlier.checkpoint_steps)) {
    const io::Path file = folder.checkpoint_file(step);
    try {
      const io::CheckpointContents contents = io::verify_checkpoint(file, *options.comm);
      engine::RunSetup setup =
          load_same_case(options, text, engine::read_metadata(contents.metadata).settings);
      engine::start_from(setup, file, contents);
      if (options.comm->is_root()) {
        warn_of_changed_streams(setup, folder);
        warn_of_lost_rows(setup, folder);
      }
      for (const std::string& warning : warnings)
        setup.context.warnings.push_back(
            fmt::format("{}; going on from {}", warning, file.filename().string()));
      return {std::move(setup), nullptr, damaged};
    } catch (const io::DamagedCheckpoint& error) {
      damaged.push_back(file);
      warnings.push_back(fmt::format("{} {}", file.string(), error.what()));
    } catch (const io::NewerCheckpoint& error) {
      throw config::InputError(fmt::format("{} {}", file.string(), error.what()));
    }
  }
  if (!damaged.empty()) {
    throw config::InputError(
        warnings.front() +
        "; there is no whole checkpoint before it, so restore one, or start again with --overwrite");
  }
  return {load_from_the_beginning(options, text, folder, earlier), nullptr};
}

}  // namespace

std::optional<Finished> find_finished(const RunOptions& options, std::string_view text) {
  const io::Folder folder(output_root(options), {});
  const EarlierRun earlier(folder, *options.comm);
  std::optional<Finished> run = find_end(earlier.summary);
  if (!run || earlier.settings.empty()) return std::nullopt;
  if (options.comm->is_root()) {
    const std::vector<std::int64_t> steps = io::read_row_steps(folder.monitor_file(), run->reached.step);
    if (steps.empty() || steps.back() != run->reached.step)
      run->warning = folder.monitor_file().string() + " has lost its last rows; only --overwrite fills it";
  }
  const engine::RunSetup setup = load_same_case(options, text, earlier.settings);
  run->doubts = find_doubts(setup, earlier.summary);
  run->main_results = setup.model().main_results;
  for (const std::string& key : setup.model().main_metrics) {
    if (earlier.summary.contains(key) && earlier.summary[key].is_number())
      run->main_metrics.emplace_back(key, earlier.summary[key]);
  }
  const bool is_steady = run->status == "steady" &&
                         (setup.input().steady ? *setup.input().steady >= earlier.summary.value("steady", 1.0)
                                               : setup.model().stop_rule != nullptr);
  return is_steady || run->reached.step >= setup.model().clock.steps ? run : std::nullopt;
}

std::variant<RunStart, Finished> open_run(const RunOptions& options, std::string_view text) {
  io::Communicator& comm = *options.comm;
  const io::Folder folder(output_root(options), {});
  require_same_on_all_ranks(
      comm, fmt::format("{} {} {} {} {}", options.placement.devices, text, fmt::join(options.overrides, " "),
                        folder.root().string(), options.resume));
  if (!options.resume) {
    engine::RunSetup setup = load_case(options, text);
    setup.context.comm = &comm;
    return RunStart{std::move(setup), lock_folder(folder.root(), comm)};
  }
  if (const std::optional<Finished> run = find_finished(options, text)) return *run;
  std::unique_ptr<io::FolderLock> lock = lock_folder(folder.root(), comm);
  const EarlierRun earlier(folder, comm);
  RunStart start = open_to_resume(options, text, folder, earlier);
  start.lock = std::move(lock);
  start.setup.context.comm = &comm;
  if (comm.is_root()) require_no_lost_frames(start.setup, folder, earlier);
  return start;
}

std::string layout_of(const io::Series& series) {
  if (series.surface) return "a surface";
  std::string layout = fmt::format("{} from {} by {}:", fmt::join(series.points, "x"),
                                   fmt::join(series.origin, ","), series.spacing);
  for (const io::Field& field : series.fields) layout += ' ' + field.name;
  return layout;
}

}  // namespace slipstream::runner
