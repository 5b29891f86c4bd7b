// Works beside a program that has streams and memory of its own.
#pragma once

#include "gpu/cuda/device.hpp"

struct CUctx_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace slipstream::gpu::cuda {

/// Gives the calling thread its CUDA context back when it goes. A thread that had none is left with none,
/// whereas restoring a device number would create a context on GPU 0.
class KeepContext {
 public:
  KeepContext();
  KeepContext(const KeepContext&) = delete;
  KeepContext& operator=(const KeepContext&) = delete;
  ~KeepContext();

 private:
  CUctx_st* context_ = nullptr;
};

/// The calling thread's GPU, or Device::host if there is no GPU.
int current_ordinal();
/// Whether a kernel on that GPU can read the address.
bool can_read(int ordinal, const void* address);
/// Work that is queued next on `later` waits for all that is on `earlier`. Both are of the current GPU.
void order(CUstream_st* earlier, CUstream_st* later);

}  // namespace slipstream::gpu::cuda
