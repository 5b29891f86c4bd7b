// The kernel that copies into mapped host memory.
#include "gpu/box.hpp"
#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {
namespace {

using Word32 = std::uint32_t;

__global__ void copy_words(Word32* __restrict__ to, const Word32* __restrict__ from, std::size_t words,
                           std::size_t row, std::size_t pitch) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += threads)
    to[i < row ? i : i / row * pitch + i % row] = from[i];
}

}  // namespace

void launch_copy(cudaStream_t stream, const backend::Copy& copy) {
  // A few blocks fill the link to the host, and leave the other multiprocessors to the interior.
  constexpr unsigned blocks = 32;
  constexpr unsigned threads = 512;
  const std::size_t row = copy.row_bytes / sizeof(Word32);
  copy_words<<<blocks, threads, 0, stream>>>(reinterpret_cast<Word32*>(copy.to),
                                             reinterpret_cast<const Word32*>(copy.from), row * copy.rows, row,
                                             copy.to_pitch / sizeof(Word32));
}

}  // namespace slipstream::gpu::cuda
