// What code that launches CUDA kernels needs from the back end.
#pragma once

#include <cuda_runtime_api.h>

#include "gpu/cuda/device.hpp"

namespace slipstream::gpu::cuda {

/// Launch bounds may ask for this many threads per multiprocessor on the architecture being compiled.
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

/// Throws DeviceFailure if the kernel launch just made on `stream` failed.
void check_launch(const Stream& stream);

int multiprocessor_count(const Device& device);
/// Returns the most shared memory that one block can request.
std::size_t max_shared_bytes(const Device& device);

/// Queues the kernel behind Copier::kernel.
void launch_copy(cudaStream_t stream, const backend::Copy& copy);

}  // namespace slipstream::gpu::cuda
