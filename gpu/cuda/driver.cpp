#include "gpu/cuda/driver.hpp"

#include <fmt/format.h>

#include <optional>

#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {
namespace {

template <class Function>
bool look_up(const char* name, Function*& function) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
  cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
  cudaGetLastError();
  function = reinterpret_cast<Function*>(address);
  return function != nullptr;
}

std::optional<Driver> load_driver() {
  Driver calls;
  const bool is_whole =
      look_up("cuCtxGetCurrent", calls.get_current_context) &&
      look_up("cuCtxSetCurrent", calls.set_current_context) && look_up("cuDeviceGet", calls.get_device) &&
      look_up("cuDeviceGetUuid", calls.get_uuid) &&
      look_up("cuDevicePrimaryCtxRetain", calls.retain_context) &&
      look_up("cuDevicePrimaryCtxRelease", calls.release_context) &&
      look_up("cuMemGetInfo", calls.get_memory) && look_up("cuGetErrorString", calls.get_error_text);
  return is_whole ? std::optional(calls) : std::nullopt;
}

}  // namespace

const Driver* driver() {
  static const std::optional<Driver> calls = load_driver();
  return calls ? &*calls : nullptr;
}

std::string uuid_of(int ordinal) {
  CUdevice device = 0;
  CUuuid uuid{};
  if (driver() == nullptr || driver()->get_device(&device, ordinal) != CUDA_SUCCESS ||
      driver()->get_uuid(&uuid, device) != CUDA_SUCCESS)
    throw DeviceFailure(fmt::format("GPU {} failed while reading its UUID", ordinal));
  std::string digits;
  for (const unsigned char byte : uuid.bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

}  // namespace slipstream::gpu::cuda
