// Runs a test on the CPU, and on a GPU where there is one.
#pragma once

#include <gtest/gtest.h>

#include "gpu/cpu/device.hpp"

namespace slipstream::tests {

enum class BackEnd { cpu, gpu };

/// Takes the machine's GPUs in turn. Each CPU handle draws its own delays.
gpu::Devices open_devices(BackEnd back_end, int count = 1, gpu::cpu::Faults faults = {});

/// The value of --devices for so many partitions: "cpu", or as many GPUs as there are, up to that count.
std::string device_list(BackEnd back_end, int count);

/// Skips its tests, and says why, where there is no GPU.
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
