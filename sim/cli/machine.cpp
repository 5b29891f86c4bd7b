#include "sim/cli/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>

#include "gpu/bandwidth.hpp"
#include "gpu/cpu/parallel.hpp"
#include "gpu/peer.hpp"
#include "sim/bench/network.hpp"

namespace slipstream::cli {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "the CPU";
}

/// Counts items by kind over all ranks, as in "2 x this, 1 x that". `things` maps each item's name to its
/// kind. An item that several ranks see must have the same name on all of them.
std::string with_counts(const std::map<std::string, std::string>& things, io::Communicator& comm) {
  std::vector<std::string> lines;
  lines.reserve(things.size());
  for (const auto& [name, kind] : things) lines.push_back(fmt::format("{}\n{}", name, kind));
  std::map<std::string, int> counts;
  for (const std::string& line : comm.all_gather_unique(lines)) ++counts[line.substr(line.find('\n') + 1)];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [kind, count] : counts) words.push_back(fmt::format("{} x {}", count, kind));
  return fmt::to_string(fmt::join(words, ", "));
}

/// Rounds to two significant digits, so that links of the same kind are counted together.
std::string gigabytes_a_second(double rate) {
  return fmt::format("{:g} GB/s", std::stod(fmt::format("{:.2g}", rate / 1e9)));
}

}  // namespace

std::string describe_machine(const gpu::Devices& devices, io::Communicator& comm) {
  utsname host{};
  uname(&host);
  const std::vector<std::string> hosts = comm.all_gather_unique({static_cast<const char*>(host.nodename)});
  std::map<std::string, std::string> gpus;
  for (const auto& device : devices) {
    if (device->is_gpu()) gpus[device->uuid()] = device->name();
  }
  const std::string models = with_counts(gpus, comm);
  return fmt::format("{}{}; {}{} threads of {}; {}", hosts.front(),
                     hosts.size() > 1 ? fmt::format(" and {} more nodes", hosts.size() - 1) : "",
                     comm.size() > 1 ? fmt::format("{} ranks with ", comm.size()) : "",
                     gpu::cpu::thread_count(), processor_name(), models.empty() ? "no GPU used" : models);
}

std::string describe_links(const gpu::Devices& devices, io::Communicator& comm) {
  std::map<std::string, std::string> links;
  for (std::size_t index = 1; index < devices.size(); ++index) {
    gpu::Device& from = *devices[index - 1];
    gpu::Device& to = *devices[index];
    links[fmt::format("{} {}", comm.rank(), index)] =
        gpu::test_peer_copies(from, to) == gpu::PeerCopies::work
            ? "peer copies at " + gigabytes_a_second(gpu::copy_rate(from, to, 64 << 20))
            : "through the host";
  }
  const std::string within = with_counts(links, comm);
  if (comm.size() == 1) return within.empty() ? "none, since there is one device" : within;
  const double slowest = 1 / comm.max(1 / bench::measure_network(comm).bytes_a_second);
  return fmt::format("{}{}between ranks {} or more", within, within.empty() ? "" : "; ",
                     gigabytes_a_second(slowest));
}

}  // namespace slipstream::cli
