// Opens the devices for a test, and skips GPU tests on a machine without a GPU.
#include "tests/support/back_ends.hpp"

#include "gpu/cuda/device.hpp"

namespace slipstream::tests {
namespace {

int gpu_count() {
  static const auto count = static_cast<int>(gpu::cuda::find_gpus().gpus.size());
  return count;
}

}  // namespace

gpu::Devices open_devices(BackEnd back_end, int count, gpu::cpu::Faults faults) {
  gpu::Devices devices;
  for (int index = 0; index < count; ++index) {
    ++faults.seed;
    devices.push_back(back_end == BackEnd::gpu ? gpu::cuda::open_device(index % gpu_count())
                                               : gpu::cpu::open_device(faults));
  }
  return devices;
}

std::string device_list(BackEnd back_end, int count) {
  if (back_end == BackEnd::cpu) return "cpu";
  std::string list = "0";
  for (int ordinal = 1; ordinal < std::min(count, gpu_count()); ++ordinal)
    list += ',' + std::to_string(ordinal);
  return list;
}

void OnGpu::SetUp() {
  const gpu::cuda::Inventory inventory = gpu::cuda::find_gpus();
  if (inventory.gpus.empty()) GTEST_SKIP() << "it needs a GPU, and " << inventory.why_none;
}

void OnEachBackEnd::SetUp() {
  if (GetParam() == BackEnd::gpu) OnGpu::SetUp();
}

void PrintTo(BackEnd back_end, std::ostream* stream) {
  *stream << (back_end == BackEnd::gpu ? "gpu" : "cpu");
}

}  // namespace slipstream::tests
