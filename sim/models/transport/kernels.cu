// Compiles the transport module's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/models/transport/diagnostics/cell_kernels.hpp"
#include "sim/models/transport/diagnostics/facets.hpp"
#include "sim/models/transport/diagnostics/surface_sums.hpp"
#include "sim/models/transport/refinement/interface_kernels.hpp"
#include "sim/models/transport/scheme/covered_cells.hpp"

namespace slipstream::gpu::cuda {

#define SLIPSTREAM_COMPILE_LATTICE(Dimensions, Real)                                                 \
  template void launch(Stream&, const Box&, const transport::AdvanceListed<Dimensions, Real>&);      \
  template void launch(Stream&, const Box&, const transport::FillCovered<Dimensions, Real>&);        \
  template void launch(Stream&, const Box&, const transport::ReadWalls<Dimensions, Real>&);          \
  template void launch(Stream&, const Box&, const transport::HeatFacets<Dimensions, Real>&);         \
  template void launch(Stream&, const Box&, const transport::FitRing<Dimensions, Real>&);            \
  template void launch(Stream&, const Box&, const transport::SumRim<Dimensions, Real>&);             \
  template void launch(Stream&, const Box&, const transport::CorrectRing<Dimensions, Real>&);        \
  template void launch(Stream&, const Box&, const transport::AverageChildren<Dimensions, Real>&);    \
  template void reduce_planes(Stream&, const Box&, const transport::MeasureCells<Dimensions, Real>&, \
                              transport::CellSums*);

template <class Real>
using ReadHeatFlux2 = transport::ReadHeatFlux<2, Real>;
template <class Real>
using ReadHeatFlux3 = transport::ReadHeatFlux<3, Real>;

#define SLIPSTREAM_COMPILE_FOR(Real)                                                                         \
  template void launch(Stream&, const Box&, const transport::Start<Real>&);                                  \
  template void launch(Stream&, const Box&, const transport::FillRim<Real>&);                                \
  template void launch(Stream&, const Box&, const transport::StoreMeans<Real>&);                             \
  template void launch(Stream&, const Box&, const engine::ReadProbes<transport::ReadScalar<Real>>&);         \
  template void reduce_planes(Stream&, const Box&, const transport::MeasureBody<Real>&, transport::Extent*); \
  template void reduce_planes(Stream&, const Box&, const transport::SumSection<Real>&,                       \
                              transport::SurfaceSums*);                                                      \
  SLIPSTREAM_COMPILE_READER(transport::ReadScalar<Real>)                                                     \
  SLIPSTREAM_COMPILE_READER(ReadHeatFlux2<Real>)                                                             \
  SLIPSTREAM_COMPILE_READER(ReadHeatFlux3<Real>)                                                             \
  SLIPSTREAM_COMPILE_LATTICE(2, Real)                                                                        \
  SLIPSTREAM_COMPILE_LATTICE(3, Real)

SLIPSTREAM_COMPILE_FOR(float)
SLIPSTREAM_COMPILE_FOR(double)
template void reduce_planes(Stream&, const Box&, const transport::SumContacts&, transport::SurfaceSums*);

}  // namespace slipstream::gpu::cuda
