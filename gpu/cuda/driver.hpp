// The few calls of CUDA's driver API that the runtime API has no match for. They are looked up at run time,
// so the program also starts where there is no driver.
#pragma once

#include <cuda.h>

#include <string>

namespace slipstream::gpu::cuda {

struct Driver {
  decltype(&cuCtxGetCurrent) get_current_context = nullptr;
  decltype(&cuCtxSetCurrent) set_current_context = nullptr;
  decltype(&cuDeviceGet) get_device = nullptr;
  decltype(&cuDeviceGetUuid) get_uuid = nullptr;
  decltype(&cuDevicePrimaryCtxRetain) retain_context = nullptr;
  decltype(&cuDevicePrimaryCtxRelease) release_context = nullptr;
  decltype(&cuMemGetInfo) get_memory = nullptr;
  decltype(&cuGetErrorString) get_error_text = nullptr;
};

/// Returns null if there is no usable driver.
const Driver* driver();

/// Returns the UUID as 32 hex digits. Unlike the runtime API's, it differs between a GPU's MIG slices.
std::string uuid_of(int ordinal);

}  // namespace slipstream::gpu::cuda
