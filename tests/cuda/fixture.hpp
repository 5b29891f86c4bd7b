// A test on the stand-in runtime, which fails if the product breaks a rule of CUDA or leaks memory.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/cuda/machine.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {

class OnStandIn : public InEmptyFolder {
 protected:
  OnStandIn() {
    cuda::install_machine("{}");
    write_file("case.toml", R"toml(model = "flow"
grid = { size = [64, 16, 16], spacing = 1 }
time.steps = 12
flow = { viscosity = 0.1, speed = 1 }
boundary.default.type = "periodic"
output.fields = { slice.y = 1, every_steps = 6 }
)toml");
  }

  void TearDown() override { expect_clean_record(); }

  static void expect_clean_record() {
    EXPECT_THAT(cuda::take_violations(), testing::IsEmpty());
    EXPECT_EQ(cuda::live_allocations(), 0);
  }

  /// Runs a command on a fresh machine.
  static Reply on(const std::string& machine, const Overrides& arguments) {
    expect_clean_record();
    cuda::install_machine(machine);
    return slipstream(arguments);
  }

  /// Runs the program, which is linked to the stand-in too, under MPI. In `machine`, RANK stands for the
  /// rank.
  static Reply on_ranks(int ranks, const std::string& machine, const std::string& arguments) {
    write_file("machine.json", machine);
    return shell(fmt::format(
        R"({} sh -c 'SLIPSTREAM_TEST_MACHINE=$(sed "s/RANK/${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}/g" machine.json) exec "$0" "$@"' '{}' {})",
        Child::launch_line(ranks), Child::program(), arguments));
  }
};

}  // namespace slipstream::tests
