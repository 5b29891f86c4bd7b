// Compiles the flow's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/models/flow/boundary/image_walls.hpp"
#include "sim/models/flow/boundary/recompute.hpp"
#include "sim/models/flow/diagnostics/box_sums.hpp"
#include "sim/models/flow/diagnostics/facet_kernels.hpp"
#include "sim/models/flow/kernels.hpp"
#include "sim/models/flow/refinement/interface_kernels.hpp"

namespace slipstream::gpu::cuda {

#define SLIPSTREAM_COMPILE_LATTICE(Dimensions, Real)                                                 \
  template void launch(Stream&, const Box&, const flow::StartStress<Dimensions, Real>&);             \
  template void launch(Stream&, const Box&, const flow::BounceFromImage<Dimensions, Real>&);         \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureImageWalls<Dimensions, Real>&, \
                              flow::BodySums*);                                                      \
  template void launch(Stream&, const Box&, const flow::HalveStep<Dimensions, Real>&);               \
  template void launch(Stream&, const Box&, const flow::RecomputeCells<Dimensions, Real, false>&);   \
  template void launch(Stream&, const Box&, const flow::RecomputeCells<Dimensions, Real, true>&);    \
  template void launch(Stream&, const Box&, const flow::MeasureFacets<Dimensions, Real>&);           \
  template void launch(Stream&, const Box&, const flow::FitRing<Dimensions, Real>&);                 \
  template void launch(Stream&, const Box&, const flow::FillRim<Dimensions, Real>&);                 \
  template void launch(Stream&, const Box&, const flow::AverageChildren<Dimensions, Real>&);         \
  template void launch(Stream&, const Box&, const flow::StoreMeans<Dimensions, Real>&);              \
  template void reduce_planes(Stream&, const Box&, const flow::MeasureBox<Dimensions, Real>&, flow::BoxSums*);

#define SLIPSTREAM_COMPILE_FOR(Real)                                                             \
  template void launch(Stream&, const Box&, const flow::Start<Real>&);                           \
  template void launch(Stream&, const Box&, const flow::WeighRim<Real>&);                        \
  template void launch(Stream&, const Box&, const flow::BalanceRing<Real>&);                     \
  SLIPSTREAM_COMPILE_READER(flow::ReadGradient<Real>)                                            \
  SLIPSTREAM_COMPILE_READER(flow::ReadQuantity<Real>)                                            \
  template void launch(Stream&, const Box&, const engine::ReadProbes<flow::ProbeReader<Real>>&); \
  SLIPSTREAM_COMPILE_LATTICE(2, Real)                                                            \
  SLIPSTREAM_COMPILE_LATTICE(3, Real)

SLIPSTREAM_COMPILE_FOR(float)
SLIPSTREAM_COMPILE_FOR(double)
template void reduce_planes(Stream&, const Box&, const flow::SumFacets<flow::BodySums>&, flow::BodySums*);
template void reduce_planes(Stream&, const Box&, const flow::SumFacets<flow::FlowSums>&, flow::FlowSums*);

}  // namespace slipstream::gpu::cuda
