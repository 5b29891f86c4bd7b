#include "sim/cli/opening.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "config/error.hpp"
#include "sim/cli/destination.hpp"
#include "sim/cli/loading.hpp"
#include "sim/engine/checkpoints.hpp"

namespace slipstream::cli {
namespace {

engine::Case load_same_case(const RunOptions& options, std::string_view text,
                            const config::Settings& earlier) {
  config::Document document = open_document(options, text);
  document.set_earlier(earlier);
  const std::string place = output_root(options);
  std::optional<engine::Case> setup;
  try {
    setup = engine::read_case(document, options.models);
  } catch (const config::InputError&) {
    // A change can make the earlier time step unstable. The change is then the thing to name.
    engine::require_same_settings(earlier, engine::settings_so_far(document, options.models), false, place);
    throw;
  }
  engine::require_same_settings(earlier, setup->settings, true, place);
  return std::move(*setup);
}

nlohmann::json read_summary(const io::Folder& folder) {
  return nlohmann::json::parse(std::ifstream(folder.summary_file()), nullptr, false);
}

/// If the run before has come to its end.
std::optional<Finished> find_end(const nlohmann::json& summary) {
  if (!summary.is_object()) return std::nullopt;
  const Finished run{summary.value("status", ""),
                     {summary.value("steps", std::int64_t{0}), summary.value("time", 0.0)}};
  if (run.status != "finished" && run.status != "unconverged" && run.status != "steady") return std::nullopt;
  return run;
}

std::optional<Finished> find_finished(const RunOptions& options, std::string_view text,
                                      const io::Folder& folder) {
  const nlohmann::json summary = read_summary(folder);
  const config::Settings earlier = engine::read_settings(folder.earlier_contents().settings);
  const std::optional<Finished> run = find_end(summary);
  if (!run || earlier.empty()) return std::nullopt;
  const engine::Case setup = load_same_case(options, text, earlier);
  const bool is_steady =
      run->status == "steady" &&
      (setup.steady ? *setup.steady >= summary.value("steady", 1.0) : setup.traits().has_stop_rule);
  return is_steady || run->reached.step >= setup.traits().clock.steps ? run : std::nullopt;
}

/// A run that came to its end beyond its newest checkpoint is done again from there.
void require_no_lost_frames(const engine::Case& setup, const io::Folder& folder) {
  const std::optional<Finished> run = find_end(read_summary(folder));
  if (!run) return;
  const std::int64_t kept = setup.start.is_resumed() ? setup.start.ledger.step : -1;
  for (const io::Folder::Stream& stream : folder.earlier_contents().streams) {
    for (const auto& frame : folder.frames(stream)) {
      const auto writes_it = [&](const engine::Output& output) {
        return stream == io::Folder::Stream{output.series.name, output.series.format} &&
               output.schedule.due(frame.first, frame.first == run->reached.step);
      };
      if (frame.first <= kept || std::ranges::any_of(setup.outputs, writes_it)) continue;
      throw config::InputError(fmt::format(
          "the run in {} left no checkpoint at its end, so --resume would go back to step {}, and remove {} "
          "without writing it again; keep that stream's schedule, move its frames away, or choose another "
          "--out",
          folder.root().string(), setup.start.ledger.step, frame.second.string()));
    }
  }
}

void warn_of_changed_streams(engine::Case& setup, const io::Folder& folder) {
  const std::map<std::string, std::string> layouts = folder.earlier_contents().layouts;
  for (const engine::Output& output : setup.outputs) {
    const auto earlier = layouts.find(output.series.name);
    if (earlier == layouts.end() || earlier->second == layout_of(output.series)) continue;
    setup.warnings.push_back(fmt::format(
        "output.{} has another cut or other fields than its frames up to step {}. ParaView shows a whole "
        "series "
        "as its first frame lies, so open the later frames by themselves, or give the stream a new name",
        output.series.name, setup.start.ledger.step));
  }
}

engine::Case load_from_the_beginning(const RunOptions& options, std::string_view text,
                                     const io::Folder& folder) {
  if (!folder.holds_a_run()) return load_case(options, text);
  const config::Settings earlier = engine::read_settings(folder.earlier_contents().settings);
  if (earlier.empty()) {
    throw config::InputError(
        folder.root().string() +
        " holds results that cannot be resumed; use --overwrite, or choose another --out");
  }
  engine::Case setup = load_same_case(options, text, earlier);
  setup.warnings.push_back(folder.root().string() +
                           " has no checkpoint, so the run starts from the beginning");
  return setup;
}

std::unique_ptr<io::FolderLock> lock_for_team(const io::Folder& folder, io::Team& team) {
  std::unique_ptr<io::FolderLock> lock = team.leads() ? lock_folder(folder.root()) : nullptr;
  team.meet();
  return lock;
}

/// Ranks that disagree would wait for each other for ever.
void require_one_run(const RunOptions& options, std::string_view text, const io::Folder& folder) {
  io::Team& team = *options.team;
  if (team.size() == 1) return;
  const auto differs = [&](const std::string& facts) {
    return team.unite({std::to_string(std::hash<std::string>()(facts))}).size() > 1;
  };
  if (differs(fmt::format("{} {} {} {} {}", options.placement.devices, text,
                          fmt::join(options.overrides, " "), folder.root().string(), options.resume)))
    throw config::InputError(
        "the ranks were given different cases or flags; all ranks of a launch share one run");
  if (!options.resume) return;
  std::string seen = folder.earlier_contents().settings + read_summary(folder).dump();
  for (const auto& [step, file] : folder.checkpoints()) seen += file;
  if (differs(seen))
    throw config::InputError("the ranks see different files in " + folder.root().string() +
                             "; they must share that folder, and no other run may use it");
}

Opening open_to_resume(const RunOptions& options, std::string_view text, const io::Folder& folder) {
  std::unique_ptr<io::FolderLock> lock = lock_for_team(folder, *options.team);
  std::vector<io::Path> damaged;
  engine::Warnings warnings;
  for (auto files = folder.checkpoints(); !files.empty(); files.erase(std::prev(files.end()))) {
    const io::Path& file = files.rbegin()->second;
    try {
      const io::CheckpointContents contents = io::verify_checkpoint(file, *options.team);
      engine::Case setup = load_same_case(options, text, engine::read_ledger(contents.ledger).settings);
      engine::start_from(setup, file, contents);
      warn_of_changed_streams(setup, folder);
      for (const std::string& warning : warnings)
        setup.warnings.push_back(fmt::format("{}; going on from {}", warning, file.filename().string()));
      return {std::move(setup), std::move(lock), damaged};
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
  return {load_from_the_beginning(options, text, folder), std::move(lock)};
}

}  // namespace

std::variant<Opening, Finished> open_run(const RunOptions& options, std::string_view text) {
  const io::Folder folder(output_root(options), {});
  require_one_run(options, text, folder);
  if (!options.resume) {
    engine::Case setup = load_case(options, text);
    setup.team = options.team;
    return Opening{std::move(setup), lock_for_team(folder, *options.team)};
  }
  if (const std::optional<Finished> run = find_finished(options, text, folder)) return *run;
  Opening opening = open_to_resume(options, text, folder);
  opening.setup.team = options.team;
  require_no_lost_frames(opening.setup, folder);
  return opening;
}

std::string layout_of(const io::Series& series) {
  std::string layout = fmt::format("{} from {} by {}:", fmt::join(series.points, "x"),
                                   fmt::join(series.origin, ","), series.spacing);
  for (const io::Field& field : series.fields) layout += ' ' + field.name;
  return layout;
}

}  // namespace slipstream::cli
