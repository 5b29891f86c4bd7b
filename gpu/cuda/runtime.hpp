// What code that launches CUDA kernels needs from the back end.
#pragma once

#include <cuda_runtime_api.h>

#include "gpu/cuda/device.hpp"

namespace slipstream::gpu::cuda {

/// What launch bounds may ask of one multiprocessor, on the architecture that is being compiled for.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr int max_threads_resident = 1024;
#else
inline constexpr int max_threads_resident = 1536;
#endif

/// Throws DeviceFailure with the GPU's number and what was being done, unless `status` is success.
void check(cudaError_t status, int ordinal, const char* doing);

/// Makes a GPU current for the calling thread.
void select(int ordinal);

cudaDeviceProp properties(int ordinal);

/// Call after a launch on `stream`.
void check_launch(const Stream& stream);

int multiprocessor_count(const Device& device);
/// That one block can ask for.
std::size_t max_shared_bytes(const Device& device);

/// Queues the kernel behind Copier::kernel.
void launch_copy(cudaStream_t stream, const backend::Copy& copy);

}  // namespace slipstream::gpu::cuda
