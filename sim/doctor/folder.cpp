// Checks the output folder: whether all ranks see it, whether its locks hold, and how fast it takes frames.
#include <fmt/format.h>

#include <random>

#include "io/encoder.hpp"
#include "io/files/folder_lock.hpp"
#include "sim/doctor/checks.hpp"
#include "sim/engine/stopwatch.hpp"

namespace slipstream::doctor {
namespace {

constexpr const char* choose_another = "check the folder's permissions and quota, or choose another --out";

/// Returns whether all ranks share the folder.
bool check_visibility(const io::Path& folder, io::Communicator& comm, Findings& findings) {
  const auto file_of = [&](int rank) { return folder / fmt::format("rank_{}", rank); };
  const auto report = [&](bool holds, const std::string& problem) {
    if (!holds)
      findings.push_back(
          {"folder_visibility", Status::failed, problem + "; give --out a folder that all nodes share"});
    return !comm.any(!holds);
  };
  if (!report(io::is_visible(folder), "this rank does not see the first rank's folder")) return false;
  const std::size_t before = findings.size();
  attempt("folder_visibility", choose_another, findings,
          [&] { io::publish_text(file_of(comm.rank()), "test"); });
  if (comm.any(findings.size() > before)) return false;
  int unseen = 0;
  for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank)
    unseen += io::is_visible(file_of(rank)) ? 0 : 1;
  if (!report(unseen == 0, fmt::format("the first rank does not see the files of {} others", unseen)))
    return false;
  findings.push_back({"folder_visibility", Status::ok,
                      comm.size() == 1 ? "files can be written" : "all ranks see each other's files"});
  return true;
}

void check_locking(const io::Path& folder, io::Communicator& comm, Findings& findings) {
  std::optional<io::FolderLock> held;
  if (comm.is_root()) attempt("folder_locking", choose_another, findings, [&] { held.emplace(folder); });
  // The ranks try in turn, or one of them could meet the lock of another on its own node.
  for (int rank = 0; rank < comm.size(); ++rank) {
    comm.barrier();
    if (rank != comm.rank()) continue;
    attempt("folder_locking", choose_another, findings, [&] {
      if (io::FolderLock::is_held(folder))
        return findings.push_back({"folder_locking", Status::ok, "a second run would be kept out"});
      findings.push_back(
          {"folder_locking", Status::failed,
           "locks do not hold on this file system, so nothing keeps two runs out of one folder; never "
           "submit a job twice at once, or ask for a mount with locks (on Lustre, the option flock)"});
    });
  }
  comm.barrier();
}

/// Writes frames as a run does, for two seconds or 1 GiB. Returns their bytes.
std::uintmax_t write_frames(const io::Path& folder, int rank) {
  constexpr int side = 256;
  io::Series series{
      .name = fmt::format("frames_{}", rank), .points = {side, side, side}, .spacing = 1, .thickness = 1};
  series.fields = {{"noise", 1, "1"}};
  std::vector<std::uint32_t> values(io::count_of(series.points));
  std::ranges::generate(values, std::minstd_rand());  // A file system that compresses gains little on these.
  io::SeriesFiles files(io::Folder(folder, {}), series);
  const engine::Stopwatch stopwatch;
  for (std::int64_t step = 0; step < 16 && stopwatch.seconds() < 2; ++step)
    files.encoder->write(
        {&files.series, {step, 1.0 * step}, {}, series.points, {std::as_bytes(std::span(values))}});
  files.publisher.sync();
  return files.publisher.bytes();
}

void check_speed(const io::Path& folder, io::Communicator& comm, Findings& findings) {
  constexpr double usual_rate = 200e6;  // run.max_minutes counts on this rate for each node.
  std::uintmax_t bytes = 0;
  comm.barrier();
  const engine::Stopwatch stopwatch;
  attempt("folder_speed", choose_another, findings, [&] { bytes = write_frames(folder, comm.rank()); });
  const double seconds = comm.max(stopwatch.seconds());
  if (comm.any(bytes == 0)) return;
  const double rate = static_cast<double>(comm.sum(bytes)) / seconds;
  const bool is_slow =
      rate / static_cast<double>(comm.all_gather_unique({comm.place().node}).size()) < usual_rate;
  findings.push_back(
      {"folder_speed", is_slow ? Status::warning : Status::ok,
       fmt::format("frames reach the disk at {:.0f} MB/s{}", rate / 1e6,
                   is_slow ? ", which is under 200 MB/s for each node; choose a faster disk with --out, or "
                             "leave run.max_minutes more room for the last checkpoint"
                           : "")});
}

}  // namespace

void check_folder(const io::Path& folder, io::Communicator& comm, Findings& findings) {
  std::optional<io::NewFolders> new_folders;
  std::optional<io::TemporaryFolder>
      temporary;  // Its name is fixed, so that the next call clears up after a kill.
  if (comm.is_root()) {
    new_folders.emplace(folder);
    attempt("folder_visibility", choose_another, findings,
            [&] { temporary.emplace(folder, "slipstream-doctor-" + comm.place().node); });
  }
  const std::string name = comm.broadcast(temporary ? temporary->path().filename() : "");
  if (!name.empty() && check_visibility(folder / name, comm, findings)) {
    check_locking(folder / name, comm, findings);
    check_speed(folder / name, comm, findings);
    return;
  }
  for (const char* check : {"folder_locking", "folder_speed"})
    findings.push_back({check, Status::skipped, "the folder cannot be used"});
}

}  // namespace slipstream::doctor
