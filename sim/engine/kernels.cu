// Compiles the engine's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/engine/kernels.hpp"

namespace slipstream::gpu::cuda {

template void launch(Stream&, const Box&, const engine::Report&);
template void launch(Stream&, const Box&, const engine::Transfer<float>&);
template void launch(Stream&, const Box&, const engine::Transfer<double>&);
template void launch(Stream&, const Box&, const engine::AccumulateList&);
template void launch(Stream&, const Box&, const engine::TransferFacets&);
SLIPSTREAM_COMPILE_READER(engine::ReadAverage)

#define SLIPSTREAM_COMPILE_FOR(Value)                                           \
  template void launch(Stream&, const Box&, const engine::ApplyGuards<Value>&); \
  template void reduce_planes(Stream&, const Box&, const engine::MeasureChange<Value>&, Max*);

SLIPSTREAM_COMPILE_FOR(float)
SLIPSTREAM_COMPILE_FOR(double)
SLIPSTREAM_COMPILE_FOR(std::int32_t)

}  // namespace slipstream::gpu::cuda
