// Tests binding a thread to the CPU cores near a device. A temporary folder stands in for sysfs.
#include "gpu/numa.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

std::vector<int> allowed_cores() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

/// Writes the device's CPU mask as Linux does: in 32-bit words, with the most significant word first.
void place_beside(const std::string& device, int core) {
  std::string mask = fmt::format("{:08x}", 1U << core % 32);
  for (int word = 0; word < core / 32; ++word) mask += ",00000000";
  write_file(device + "/local_cpus", mask + '\n');
}

using Numa = InEmptyFolder;

TEST_F(Numa, NarrowsTheCoresForAWhileAndNeverWidensThem) {
  const std::vector<int> all = allowed_cores();
  if (all.size() < 2) GTEST_SKIP() << "it needs two cores";
  place_beside("first", all.front());
  place_beside("last", all.back());
  {
    const gpu::NearDevice near(std::filesystem::absolute("last"));
    EXPECT_EQ(allowed_cores(), std::vector{all.back()});
    const gpu::NearDevice out_of_reach(std::filesystem::absolute("first"));
    const gpu::NearDevice unknown(std::filesystem::absolute("none"));
    EXPECT_EQ(allowed_cores(), std::vector{all.back()});
  }
  EXPECT_EQ(allowed_cores(), all);
}

}  // namespace
}  // namespace slipstream::tests
