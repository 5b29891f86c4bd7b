#include "gpu/cuda/foreign.hpp"

#include "gpu/cuda/driver.hpp"
#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  if (driver() != nullptr) driver()->get_current_context(&context);
  return context;
}

}  // namespace

KeepContext::KeepContext() : context_(current_context()) {}

KeepContext::~KeepContext() {
  if (current_context() != context_) driver()->set_current_context(context_);
}

int current_ordinal() {
  int ordinal = 0;
  // Without a context, our copy of the CUDA runtime would return the GPU that it last used on this thread.
  if (cudaGetDevice(&ordinal) == cudaSuccess) return current_context() == nullptr ? 0 : ordinal;
  cudaGetLastError();
  return Device::host;
}

bool can_read(int ordinal, const void* address) {
  select(ordinal);
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, address), ordinal, "looking up an address");
  if (place.type == cudaMemoryTypeDevice) return place.device == ordinal;
  if (place.type != cudaMemoryTypeUnregistered) return true;
  int shares_page_tables = 0;  // Such a GPU, as on Grace Hopper, can read any host memory.
  check(
      cudaDeviceGetAttribute(&shares_page_tables, cudaDevAttrPageableMemoryAccessUsesHostPageTables, ordinal),
      ordinal, "looking up an address");
  return shares_page_tables != 0;
}

void order(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), current_ordinal(), "creating an event");
  cudaError_t status = cudaEventRecord(event, earlier);
  if (status == cudaSuccess) status = cudaStreamWaitEvent(later, event, 0);
  cudaEventDestroy(event);  // CUDA defers this until the event has completed.
  check(status, current_ordinal(), "ordering work after the program's stream, which must be of that GPU");
}

}  // namespace slipstream::gpu::cuda
