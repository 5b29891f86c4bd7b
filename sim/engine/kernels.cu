// Compiles the engine's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/engine/kernels.hpp"

namespace slipstream::gpu::cuda {

template void launch(Stream&, const Box&, const engine::Report&);
template void launch(Stream&, const Box&, const engine::Transfer<float>&);
template void launch(Stream&, const Box&, const engine::Transfer<double>&);
SLIPSTREAM_COMPILE_READER(engine::ReadAverage)

}  // namespace slipstream::gpu::cuda
