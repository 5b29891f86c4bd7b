#include "gpu/cuda/foreign.hpp"

#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {

int current_ordinal() {
  int ordinal = 0;
  if (cudaGetDevice(&ordinal) == cudaSuccess) return ordinal;
  cudaGetLastError();
  return Device::host;
}

void restore_ordinal(int ordinal) noexcept {
  if (ordinal != Device::host && ordinal != current_ordinal()) cudaSetDevice(ordinal);
}

bool can_read(int ordinal, const void* address) {
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, address), ordinal, "looking up an address");
  return place.type == cudaMemoryTypeDevice ? place.device == ordinal
                                            : place.type != cudaMemoryTypeUnregistered;
}

void order(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), current_ordinal(), "creating an event");
  cudaError_t status = cudaEventRecord(event, earlier);
  if (status == cudaSuccess) status = cudaStreamWaitEvent(later, event, 0);
  cudaEventDestroy(event);  // CUDA keeps it until it has been reached.
  check(status, current_ordinal(), "ordering work after the program's stream, which must be of that GPU");
}

}  // namespace slipstream::gpu::cuda
