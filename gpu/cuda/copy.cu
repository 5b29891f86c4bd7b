// The kernel that copies into mapped host memory.
#include <algorithm>

#include "gpu/cuda/runtime.hpp"

namespace slipstream::gpu::cuda {
namespace {

template <class Word>
__global__ void copy_words(Word* __restrict__ to, const Word* __restrict__ from, std::size_t words,
                           std::size_t row, std::size_t pitch) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += threads)
    to[i < row ? i : i / row * pitch + i % row] = from[i];
}

template <class Word>
void copy_in(cudaStream_t stream, const backend::Copy& copy) {
  // Stores that wait for the link to the host slow other kernels down. The grid is therefore only large
  // enough to get a fair share of that link while the copy engine also uses it.
  constexpr std::size_t max_blocks = 256 / sizeof(Word);
  constexpr unsigned threads = 128;
  const std::size_t row = copy.row_bytes / sizeof(Word);
  const auto blocks = static_cast<unsigned>(std::min(row * copy.rows / threads + 1, max_blocks));
  copy_words<<<blocks, threads, 0, stream>>>(reinterpret_cast<Word*>(copy.to),
                                             reinterpret_cast<const Word*>(copy.from), row * copy.rows, row,
                                             copy.to_pitch / sizeof(Word));
}

}  // namespace

void launch_copy(cudaStream_t stream, const backend::Copy& copy) {
  const std::size_t places = reinterpret_cast<std::size_t>(copy.to) |
                             reinterpret_cast<std::size_t>(copy.from) | copy.row_bytes | copy.to_pitch;
  places % sizeof(uint4) == 0 ? copy_in<uint4>(stream, copy) : copy_in<std::uint32_t>(stream, copy);
}

}  // namespace slipstream::gpu::cuda
