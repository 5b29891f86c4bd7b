#include "gpu/cpu/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace slipstream::gpu::cpu {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

std::size_t kernel_estimate() {
  std::ifstream file("/proc/meminfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("MemAvailable:")) return std::stoull(line.substr(line.find(':') + 1)) * 1024;
  }
  return unlimited;
}

/// Returns the lowest memory limit, in bytes, of a control group and its ancestors.
std::size_t group_limit(const std::filesystem::path& mount, std::filesystem::path group, const char* name) {
  std::size_t tightest = unlimited;
  for (;; group = group.parent_path()) {
    std::size_t limit = 0;
    if (std::ifstream(mount / group.relative_path() / name) >> limit) tightest = std::min(tightest, limit);
    if (!group.has_relative_path()) return tightest;
  }
}

}  // namespace

std::size_t available_host_bytes() {
  std::size_t bytes = kernel_estimate();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      bytes = std::min(bytes, group_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      bytes = std::min(bytes, group_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

}  // namespace slipstream::gpu::cpu
