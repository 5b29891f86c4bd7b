// Lets the library work inside a program that has its own CUDA contexts, streams and memory.
#pragma once

#include "gpu/cuda/device.hpp"

struct CUctx_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace slipstream::gpu::cuda {

/// Restores the calling thread's CUDA context on destruction. A thread that had none is left with none,
/// whereas restoring a device number would create a context on GPU 0.
class KeepContext {
 public:
  KeepContext();
  KeepContext(const KeepContext&) = delete;
  KeepContext& operator=(const KeepContext&) = delete;
  ~KeepContext();  // NOLINT(performance-trivially-destructible): only a build without CUDA defaults it.

 private:
  CUctx_st* context_ = nullptr;
};

/// Returns the calling thread's current GPU, or Device::host if there is no GPU.
int current_ordinal();
/// Returns whether a kernel on GPU `ordinal` can read the address.
bool can_read(int ordinal, const void* address);
/// Makes future work on `later` wait for the work queued on `earlier`. Both must be on the current GPU.
void order(CUstream_st* earlier, CUstream_st* later);

}  // namespace slipstream::gpu::cuda
