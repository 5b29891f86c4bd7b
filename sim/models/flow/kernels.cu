// Compiles the flow model's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/models/flow/body_links.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::gpu::cuda {

#define SLIPSTREAM_COMPILE_FOR(Real)                                                                \
  template void launch(Stream&, const Box&, const flow::Start<Real>&);                              \
  template void launch(Stream&, const Box&, const flow::HalveStep<2, Real>&);                       \
  template void launch(Stream&, const Box&, const flow::HalveStep<3, Real>&);                       \
  SLIPSTREAM_COMPILE_READER(flow::ReadField<Real>)                                                  \
  template void launch(Stream&, const Box&, const flow::ReadProbes<Real>&);                         \
  template void launch(Stream&, const Box&, const flow::RedoLinkedCells<2, Real>&);                 \
  template void launch(Stream&, const Box&, const flow::RedoLinkedCells<3, Real>&);                 \
  template void reduce_planes(Stream&, const Box&, const flow::Measure<Real>&, flow::Tally*);       \
  template void reduce_planes(Stream&, const Box&, const flow::Compare<Real>&, Largest*);           \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureLoad<2, Real>&, flow::Load*); \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureLoad<3, Real>&, flow::Load*);

SLIPSTREAM_COMPILE_FOR(float)
SLIPSTREAM_COMPILE_FOR(double)

}  // namespace slipstream::gpu::cuda
