// Compiles the library's functors for CUDA.
#include "gpu/cuda/launch.cuh"
#include "sim/library/kernels.hpp"

namespace slipstream::gpu::cuda {

template void launch(Stream&, const Box&, const engine::ReadProbes<library::ProbeReader>&);
template void reduce_planes(Stream&, const Box&, const library::Measure&, MinMaxSum*);
SLIPSTREAM_COMPILE_READER(library::ReadComponents)

}  // namespace slipstream::gpu::cuda
