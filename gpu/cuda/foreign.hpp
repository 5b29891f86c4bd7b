// Works beside a program that has streams and memory of its own.
#pragma once

#include "gpu/cuda/device.hpp"

namespace slipstream::gpu::cuda {

/// This thread's, or Device::host if there is no GPU.
int current_ordinal();
/// Does nothing for Device::host, and ignores a failure.
void restore_ordinal(int ordinal) noexcept;
/// Whether a kernel on that GPU can read the address.
bool can_read(int ordinal, const void* address);
/// Work that is queued next on `later` waits for all that is on `earlier`. Both are of the current GPU.
void order(CUstream_st* earlier, CUstream_st* later);

}  // namespace slipstream::gpu::cuda
