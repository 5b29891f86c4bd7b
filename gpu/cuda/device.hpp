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

// The rest is for working beside a program that uses CUDA itself.

/// This thread's, or Device::host if there is no GPU.
int current_ordinal();
/// Does nothing for Device::host, and ignores a failure.
void restore_ordinal(int ordinal) noexcept;
/// Whether a kernel on that GPU can read the address.
bool can_read(int ordinal, const void* address);
/// Work that is queued next on `later` waits for all that is on `earlier`. Both are of the current GPU.
void order(CUstream_st* earlier, CUstream_st* later);

}  // namespace slipstream::gpu::cuda
