// Takes the CUDA back end's place in a build without nvcc.
#include "gpu/cuda/foreign.hpp"

namespace slipstream::gpu::cuda {

void allow_many_streams() {}

Inventory find_gpus() {
  return {.gpus = {}, .why_none = "this build has no CUDA support; install the CUDA Toolkit and build again"};
}

std::unique_ptr<Device> open_device(int /*ordinal*/) {
  throw std::runtime_error(find_gpus().why_none);
}

CUstream_st* activate(Stream& /*stream*/) {
  throw Misuse(find_gpus().why_none);
}

int current_ordinal() {
  return Device::host;
}

void restore_ordinal(int /*ordinal*/) noexcept {}

bool can_read(int /*ordinal*/, const void* /*address*/) {
  return false;
}

void order(CUstream_st* /*earlier*/, CUstream_st* /*later*/) {
  throw Misuse(find_gpus().why_none);
}

}  // namespace slipstream::gpu::cuda
