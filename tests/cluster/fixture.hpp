// Runs the real program from a shell, as a batch script does.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {

class OnCluster : public InEmptyFolder {
 protected:
  /// The first of two ranks has no share of the stream `wake`.
  OnCluster() {
    write_file("case.toml", R"toml(model = "flow"
grid = { size = [32, 12, 12], spacing = 1 }
time.steps = 40
flow = { viscosity = 0.1, speed = 1 }
initial.velocity = ["1 + 0.1 * noise()", 0, 0]
boundary.default.type = "periodic"
monitor.every_steps = 5
output.fields.every_steps = 10
output.wake = { slice.x = 24, every_steps = 10 }
)toml");
  }

  /// `lead` is what goes before the program, such as variables and a launcher.
  static std::string command(const std::string& lead, const std::string& arguments) {
    return fmt::format("{} '{}' {}", lead, Child::program(), arguments);
  }

  static Reply run(const std::string& lead, const std::string& flags = "") {
    return shell(command(lead, "run case.toml --devices cpu --out out " + flags));
  }

  /// The lead that loads file_system_faults.cpp with one of its variables.
  static std::string with_fault(const std::string& variable) {
    return fmt::format("env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='{}' {}", FILE_SYSTEM_FAULTS,
                       variable);
  }
};

class OnClusterWithMpi : public OnCluster {
 protected:
  void SetUp() override {
    if (Child::launcher().empty()) GTEST_SKIP() << "this build has no MPI";
  }
};

}  // namespace slipstream::tests
