// `slipstream doctor`: runs the checks on all ranks, and reports one result for each.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "io/text/utf8.hpp"
#include "sim/cli/commands.hpp"
#include "sim/doctor/checks.hpp"
#include "sim/runner/stop_signals.hpp"

namespace slipstream::cli {
namespace {

using slipstream::doctor::Finding;
using slipstream::doctor::Findings;

struct CheckResult {
  std::string name;
  slipstream::doctor::Status status{};
  std::vector<std::string> details{};

  const char* status_name() const {
    return std::array{"skipped", "ok", "warning", "failed"}.at(static_cast<std::size_t>(status));
  }
};

/// Gathers the findings of all ranks, and gives each check its worst status with the details that have it.
class CheckResults {
 public:
  explicit CheckResults(io::Communicator& comm) : comm_(comm) {}

  /// All ranks call it, with what they have found since the last call.
  void gather(const Findings& findings) {
    std::vector<std::string> lines;
    for (const Finding& finding : findings) {
      const std::string place = fmt::format("rank {} on {}", comm_.rank(), comm_.place().node);
      lines.push_back(
          nlohmann::json{finding.check, finding.status, io::valid_utf8(finding.detail), place}.dump());
    }
    std::vector<std::pair<Finding, std::vector<std::string>>> merged;
    for (const std::string& line : comm_.all_gather_unique(lines)) {
      const auto entry = nlohmann::json::parse(line);
      auto same = std::ranges::find_if(merged, [&](const auto& known) {
        return known.first.check == entry[0] && known.first.detail == entry[2];
      });
      if (same == merged.end()) same = merged.insert(same, {{entry[0], entry[1], entry[2]}, {}});
      same->second.push_back(entry[3]);
    }
    for (auto& [finding, places] : merged) {
      if (std::ssize(places) < comm_.size() && finding.check != "split") {
        finding.detail += places.size() == 1
                              ? fmt::format(" ({})", places[0])
                              : fmt::format(" ({}, and {} more)", places[0], places.size() - 1);
      }
      add(finding);
    }
  }

  void add(const Finding& finding) {
    auto check = std::ranges::find(checks_, finding.check, &CheckResult::name);
    if (check == checks_.end()) check = checks_.insert(check, {finding.check});
    if (finding.status > check->status) *check = {finding.check, finding.status};
    if (finding.status == check->status) check->details.push_back(finding.detail);
  }

  std::ptrdiff_t count(slipstream::doctor::Status status) const {
    return std::ranges::count(checks_, status, &CheckResult::status);
  }

  /// Prints the checks that have not been printed yet.
  void print_new(std::ostream& out) {
    constexpr std::size_t max_lines = 16;
    for (; printed_ < checks_.size(); ++printed_) {
      CheckResult check = checks_[printed_];
      if (check.details.size() > max_lines + 1) {
        check.details[max_lines] =
            fmt::format("and {} more; --json has them all", check.details.size() - max_lines);
        check.details.resize(max_lines + 1);
      }
      out << fmt::format("{:<9}{:<19}{}", check.status_name(), check.name,
                         fmt::join(check.details, '\n' + std::string(28, ' ')))
          << std::endl;
    }
  }

  std::string json() const {
    nlohmann::ordered_json list;
    for (const CheckResult& check : checks_) {
      list.push_back({{"name", check.name},
                      {"status", check.status_name()},
                      {"detail", fmt::to_string(fmt::join(check.details, "\n"))}});
    }
    return nlohmann::ordered_json{{"checks", list}, {"version", SLIPSTREAM_VERSION}}.dump(2);
  }

 private:
  io::Communicator& comm_;
  std::vector<CheckResult> checks_;
  std::size_t printed_ = 0;
};

}  // namespace

int doctor(const DoctorOptions& options, const Console& console) {
  using namespace slipstream::doctor;
  io::Communicator& comm = *options.comm;
  CheckResults results(comm);
  const auto run_check = [&](const std::function<void(Findings&)>& check) {
    Findings findings;
    check(findings);
    results.gather(findings);
    if (!options.json) results.print_new(console.out);
  };
  std::vector<engine::Placement> placements;
  run_check([&](Findings& findings) { check_launcher(options.launch_problem, comm, findings); });
  run_check([&](Findings& findings) { placements = check_devices(options.devices, comm, findings); });
  gpu::Devices devices;
  for (const engine::Placement& one : placements) devices.push_back(engine::open_device(one));
  run_check([&](Findings& findings) { check_binding(devices, comm, findings); });
  run_check([&](Findings& findings) {
    // Ranks that share a device take turns, or each would measure a part of its bandwidth.
    const auto [turn, sharers] = comm.node_local_rank(devices.front()->uuid());
    for (int round = 0, rounds = static_cast<int>(comm.max(sharers)); round < rounds;
         ++round, comm.barrier()) {
      if (round == turn) check_bandwidth(devices, findings);
    }
  });
  run_check([&](Findings& findings) { check_links(devices, findings); });
  run_check([&](Findings& findings) { check_network(comm, findings); });
  {  // A signal waits until the test files have been removed.
    const runner::StopSignals signals;
    run_check([&](Findings& findings) { check_folder(options.folder, comm, findings); });
    if (comm.any(runner::StopSignals::requested())) return runner::StopSignals::exit_status();
  }
  try {  // This comes last, because the ranks cannot talk to each other once a run has failed.
    run_check([&](Findings& findings) { check_split(placements, comm, findings); });
  } catch (const std::runtime_error& error) {
    comm.fail({error.what(), false});
    results.add(
        {"split", Status::failed,
         io::valid_utf8(error.what()) + "; find the faulty device by running this with fewer --devices"});
  }
  if (options.json) {
    console.out << results.json() << '\n';
  } else {
    results.print_new(console.out);
    console.out << fmt::format("Failed checks: {}. Warnings: {}.\n", results.count(Status::failed),
                               results.count(Status::warning));
  }
  return results.count(Status::failed) == 0 ? done : machine_failed;
}

}  // namespace slipstream::cli
