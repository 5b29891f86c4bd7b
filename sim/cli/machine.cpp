#include "sim/cli/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>

#include "gpu/bandwidth.hpp"
#include "gpu/cpu/parallel.hpp"
#include "gpu/peer.hpp"

namespace slipstream::cli {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "the CPU";
}

/// "2 x this, 1 x that"
std::string with_counts(const std::map<std::string, int>& counts) {
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [name, count] : counts) words.push_back(fmt::format("{} x {}", count, name));
  return fmt::to_string(fmt::join(words, ", "));
}

/// To two digits, so that links of one kind are counted together.
std::string describe_peer_copies(gpu::Device& from, gpu::Device& to) {
  const double rate = gpu::copy_rate(from, to, 64 << 20) / 1e9;
  return fmt::format("peer copies at {:g} GB/s", std::stod(fmt::format("{:.2g}", rate)));
}

}  // namespace

std::string describe_machine(const gpu::Devices& devices) {
  utsname host{};
  uname(&host);
  std::map<std::string, int> gpus;
  for (const auto& device : devices) {
    if (device->is_gpu()) ++gpus[device->name()];
  }
  return fmt::format("{}; {} threads of {}; {}", static_cast<const char*>(host.nodename),
                     gpu::cpu::thread_count(), processor_name(),
                     gpus.empty() ? "no GPU used" : with_counts(gpus));
}

std::string describe_links(const gpu::Devices& devices) {
  std::map<std::string, int> links;
  for (std::size_t index = 1; index < devices.size(); ++index) {
    gpu::Device& from = *devices[index - 1];
    gpu::Device& to = *devices[index];
    ++links[gpu::peer_copies_work(from, to) ? describe_peer_copies(from, to) : "through the host"];
  }
  return links.empty() ? "none, since there is one device" : with_counts(links);
}

}  // namespace slipstream::cli
