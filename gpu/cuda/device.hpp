// The CUDA back end, as code without CUDA headers sees it. A build without nvcc finds no GPUs.
#pragma once

#include <memory>

#include "gpu/cuda/inventory.hpp"
#include "gpu/stream.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace slipstream::gpu::cuda {

/// Raises the number of streams that a GPU serves at once from CUDA's default of 8. It sets an environment
/// variable, so call it before CUDA or any other thread starts.
void allow_many_streams();

std::unique_ptr<Device> open_device(int ordinal);

/// Makes the stream's GPU current for this thread, and returns the handle to launch on.
CUstream_st* activate(Stream& stream);

}  // namespace slipstream::gpu::cuda
