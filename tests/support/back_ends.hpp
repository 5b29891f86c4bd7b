// Runs a test on the CPU, and on a GPU where there is one.
#pragma once

#include <gtest/gtest.h>

#include "gpu/cpu/device.hpp"

namespace slipstream::tests {

enum class BackEnd { cpu, gpu };

/// Opens `count` devices. GPUs are assigned round-robin, and each CPU device gets its own random delays.
gpu::Devices open_devices(BackEnd back_end, int count = 1, gpu::cpu::Faults faults = {});

/// Returns the value of --devices for `count` partitions: "cpu", or a list of up to `count` available GPUs.
std::string device_list(BackEnd back_end, int count);

/// This fixture skips its tests, and says why, if there is no GPU.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
};

class OnEachBackEnd : public OnGpu, public testing::WithParamInterface<BackEnd> {
 protected:
  void SetUp() override;
  static gpu::Devices devices(int count = 1) { return open_devices(GetParam(), count); }
};

void PrintTo(BackEnd back_end, std::ostream* stream);  // NOLINT(readability-identifier-naming)

}  // namespace slipstream::tests

/// Declares a suite whose tests are named SUITE.TEST/cpu and SUITE.TEST/gpu.
#define SLIPSTREAM_SUITE_ON_EACH_BACK_END(Suite)                                 \
  using Suite = OnEachBackEnd;                                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(BackEnd::cpu, BackEnd::gpu), \
                           testing::PrintToStringParamName())
