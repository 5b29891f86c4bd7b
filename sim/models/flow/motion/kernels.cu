// Compiles the functors of the moving bodies for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/models/flow/motion/load_kernels.hpp"
#include "sim/models/flow/motion/step_kernels.hpp"

namespace slipstream::gpu::cuda {

#define SLIPSTREAM_COMPILE_MOTION(Dimensions, Real)                                              \
  template void launch(Stream&, const Box&, const flow::PlaceMovers<Dimensions, Real>&);         \
  template void launch(Stream&, const Box&, const flow::StepSweptCells<Dimensions, Real>&);      \
  template void launch(Stream&, const Box&, const flow::StoreMoverLoads<Dimensions, Real>&);     \
  template void reduce_planes(Stream&, const Box&, const flow::SumMoverLoads<Dimensions, Real>&, \
                              flow::BodySums*);

SLIPSTREAM_COMPILE_MOTION(2, float)
SLIPSTREAM_COMPILE_MOTION(2, double)
SLIPSTREAM_COMPILE_MOTION(3, float)
SLIPSTREAM_COMPILE_MOTION(3, double)

}  // namespace slipstream::gpu::cuda
