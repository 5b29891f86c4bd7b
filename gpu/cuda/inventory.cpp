#include "gpu/cuda/inventory.hpp"

#include <fmt/format.h>

#include "gpu/cuda/driver.hpp"
#include "gpu/cuda/foreign.hpp"
#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain_driver_fault(cudaError_t status, const std::string& versions) {
  if (status == cudaErrorInsufficientDriver)
    return fmt::format("the NVIDIA driver is too old ({}); update it, or build with an older CUDA", versions);
  const char* remedy = status == cudaErrorSystemNotReady
                           ? "ask the administrator to start the fabric manager"
                           : "run nvidia-smi, and show both messages to the administrator";
  return fmt::format("the NVIDIA driver reports \"{}\" ({}); {}", cudaGetErrorString(status), versions,
                     remedy);
}

std::string explain_missing_code(int capability) {
  if (has_code_for(compiled_architectures(), capability)) return {};
  const std::string lead =
      fmt::format("this build has no kernels for sm_{} (only for {})", capability, compiled_architectures());
  if (capability < 70) return lead + ", and Slipstream needs sm_70 or later";
  return fmt::format("{}; build again in a new folder with CUDAARCHS={}{}", lead, capability,
                     capability < 75 ? " and CUDA 12" : "");
}

GpuInfo describe_gpu(int ordinal) {
  const cudaDeviceProp gpu = properties(ordinal);
  int kilohertz = 0;
  check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, ordinal), ordinal,
        "reading the memory's clock rate");
  const int capability = 10 * gpu.major + gpu.minor;
  return {.ordinal = ordinal,
          .name = gpu.name,
          .uuid = uuid_of(ordinal),
          .compute_capability = capability,
          .total_bytes = gpu.totalGlobalMem,
          .peak_bandwidth = 2 * 1e3 * kilohertz * gpu.memoryBusWidth / 8,  // DDR transfers twice per cycle.
          .missing_code = explain_missing_code(capability)};
}

}  // namespace

Inventory find_gpus() {
  Inventory inventory;
  int driver_version = 0;  // It stays 0 where no driver is installed.
  cudaDriverGetVersion(&driver_version);
  inventory.versions = fmt::format("the driver supports CUDA {}, and this build uses {}",
                                   version_text(driver_version), version_text(CUDART_VERSION));
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  if (status == cudaSuccess) {
    for (int ordinal = 0; ordinal < count; ++ordinal) inventory.gpus.push_back(describe_gpu(ordinal));
  } else if (driver_version == 0) {
    inventory.why_none = "there is no NVIDIA driver";
  } else if (status == cudaErrorNoDevice) {
    inventory.why_none = "the NVIDIA driver shows this process no GPU";
  } else {
    inventory.driver_is_unusable = true;
    inventory.why_none = explain_driver_fault(status, inventory.versions);
  }
  return inventory;
}

GpuProbe::GpuProbe(int ordinal) : ordinal_(ordinal) {
  // The runtime API would keep the context until the process ends, so the probe uses the driver API.
  const KeepContext keep;
  CUdevice device = 0;
  CUcontext context = nullptr;
  std::size_t total = 0;
  CUresult status = driver()->get_device(&device, ordinal);
  if (status == CUDA_SUCCESS) status = driver()->retain_context(&context, device);
  holds_context_ = status == CUDA_SUCCESS;
  if (status == CUDA_SUCCESS) status = driver()->set_current_context(context);
  if (status == CUDA_SUCCESS) status = driver()->get_memory(&free_bytes_, &total);
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  driver()->get_error_text(status, &text);
  problem_ = fmt::format("it cannot be opened ({})", text == nullptr ? "unknown error" : text);
}

GpuProbe::~GpuProbe() {
  CUdevice device = 0;
  if (holds_context_ && driver()->get_device(&device, ordinal_) == CUDA_SUCCESS)
    driver()->release_context(device);
}

}  // namespace slipstream::gpu::cuda
