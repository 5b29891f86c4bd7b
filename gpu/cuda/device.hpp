// The CUDA back end, as code without CUDA headers sees it. A build without nvcc finds no GPUs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/stream.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace slipstream::gpu::cuda {

struct GpuInfo {
  std::string name;
  int compute_capability = 0;  ///< 90 for sm_90.
  std::size_t total_bytes = 0;
};

struct Inventory {
  std::vector<GpuInfo> gpus;  ///< By device number.
  std::string why_none;
};

/// By default a GPU serves 8 streams at a time. Call this before any other thread starts, and before CUDA
/// does.
void allow_many_streams();

/// A missing driver is not an error.
Inventory find_gpus();

std::unique_ptr<Device> open_device(int ordinal);

/// Makes the stream's GPU current for this thread, and returns the handle to launch on.
CUstream_st* activate(Stream& stream);

}  // namespace slipstream::gpu::cuda
