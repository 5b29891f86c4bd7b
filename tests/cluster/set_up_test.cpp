// Which packages and CUDA architectures the set-up goes by.
#include <gmock/gmock.h>

#include "gpu/cuda/inventory.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

TEST(Architectures, MachineCodeStaysInItsGenerationAndPtxDoesNot) {
  const auto serves = [](const char* architectures, int capability) {
    return gpu::cuda::has_code_for(architectures, capability);
  };
  EXPECT_TRUE(serves("75-real,80-real", 86));
  EXPECT_FALSE(serves("75-real,80-real", 90));
  EXPECT_FALSE(serves("75-real,90", 70));
  EXPECT_TRUE(serves("90", 120));
  EXPECT_FALSE(serves("90a", 100));
  EXPECT_TRUE(serves("native", 89));
}

using SetUpScript = InEmptyFolder;

TEST_F(SetUpScript, TurnsToCondaWhereAptsCmakeIsTooOld) {
  std::filesystem::copy(SOURCES "/run.sh", ".");
  std::filesystem::copy(SOURCES "/environment.yml", ".");
  // These stand in for the tools of Ubuntu 22.04.
  write_file("bin/dpkg-query", "#!/bin/sh\nexit 1\n");
  write_file("bin/cmake", "#!/bin/sh\necho cmake version 3.22.1\nexit 1\n");
  write_file("bin/apt-cache", "#!/bin/sh\necho '  Candidate: 3.22.1-1ubuntu1'\n");
  write_file("bin/sudo", "#!/bin/sh\n[ $1 = -n ] || exec \"$@\"\n");
  for (const std::string tool : {"apt-get", "micromamba"})
    write_file("bin/" + tool, "#!/bin/sh\necho " + tool + " $1 >>calls\n");
  shell("chmod +x bin/* && PATH=$PWD/bin:$PATH ./run.sh build");
  EXPECT_THAT(read_file("calls"), testing::AllOf(testing::HasSubstr("micromamba env"),
                                                 testing::Not(testing::HasSubstr("apt-get install"))));
}

}  // namespace
}  // namespace slipstream::tests
