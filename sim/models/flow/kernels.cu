// Compiles the flow's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/models/flow/boundary/bounce_back.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::gpu::cuda {

#define SLIPSTREAM_COMPILE_FOR(Real)                                                                         \
  template void launch(Stream&, const Box&, const flow::Start<Real>&);                                       \
  template void launch(Stream&, const Box&, const flow::HalveStep<2, Real>&);                                \
  template void launch(Stream&, const Box&, const flow::HalveStep<3, Real>&);                                \
  SLIPSTREAM_COMPILE_READER(flow::ReadQuantity<Real>)                                                        \
  template void launch(Stream&, const Box&, const engine::ReadProbes<flow::ProbeReader<Real>>&);             \
  template void launch(Stream&, const Box&, const flow::InterpolatedBounceBack<2, Real>&);                   \
  template void launch(Stream&, const Box&, const flow::InterpolatedBounceBack<3, Real>&);                   \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureVelocity<Real>&, flow::VelocitySums*); \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureForce<2, Real>&,                       \
                              flow::ForceAndMoment*);                                                        \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureForce<3, Real>&, flow::ForceAndMoment*);

SLIPSTREAM_COMPILE_FOR(float)
SLIPSTREAM_COMPILE_FOR(double)

}  // namespace slipstream::gpu::cuda
