// Compiles the library's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/library/kernels.hpp"

namespace slipstream::gpu::cuda {

template void launch(Stream&, const Box&, const library::ApplyGuards&);
template void launch(Stream&, const Box&, const library::ReadProbeCells&);
template void reduce_planes(Stream&, const Box&, const library::Measure&, MinMaxSum*);
template void reduce_planes(Stream&, const Box&, const library::Compare&, Max*);
SLIPSTREAM_COMPILE_READER(library::ReadComponents)

}  // namespace slipstream::gpu::cuda
