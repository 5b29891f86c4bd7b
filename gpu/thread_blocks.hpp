// Runs a kernel whose threads work together in thread blocks, on either back end.
//
// The kernel has a constant `threads` and a type `Shared`. It is called as `kernel(block, shared, together)`,
// and works in phases: `together(phase)` calls `phase(thread)` for all threads, and then waits for them. Code
// outside a phase runs on every thread of a GPU, so it must only read shared memory, and only what the next
// phase does not write.
#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "gpu/launch.hpp"
#include "gpu/portable.hpp"

/// Unrolling a loop keeps the arrays that it indexes in a GPU's registers.
#ifdef __CUDA_ARCH__
#define SLIPSTREAM_UNROLL _Pragma("unroll")
#else
#define SLIPSTREAM_UNROLL
#endif

namespace slipstream::gpu {

namespace cuda {
/// A .cu file instantiates it, as for `launch`. Its definition is in gpu/cuda/thread_blocks.cuh.
template <class Kernel>
void launch_thread_blocks(Stream& stream, int blocks, const Kernel& kernel);
}  // namespace cuda

namespace cpu {
template <class Kernel>
void run_thread_block(const Kernel& kernel, int block) {
  kernel(block, *std::make_unique<typename Kernel::Shared>(), [](const auto& phase) {
    for (int thread = 0; thread < Kernel::threads; ++thread) phase(thread);
  });
}
}  // namespace cpu

template <class Kernel>
void launch_thread_blocks(Stream& stream, int blocks, const Kernel& kernel) {
  if (blocks == 0) return;
  if constexpr (with_cuda) {
    if (stream.device().is_gpu()) return cuda::launch_thread_blocks(stream, blocks, kernel);
  }
  cpu::enqueue(stream, [blocks, kernel] {
    cpu::parallel_for(blocks, [&](int block) { cpu::run_thread_block(kernel, block); });
  });
}

// The next two functions are atomic among the threads of a block. On the CPU, those run one after the other.
// This one returns the old value.
SLIPSTREAM_PORTABLE std::uint32_t shared_add(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&word, value);
#else
  return std::exchange(word, word + value);
#endif
}

SLIPSTREAM_PORTABLE void shared_or(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicOr(&word, value);
#else
  word |= value;
#endif
}

/// Returns the four bytes from any offset on. It may also read the word that follows them.
SLIPSTREAM_PORTABLE std::uint32_t unaligned_word(const std::uint32_t* words, int offset) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(words[offset >> 2], words[(offset >> 2) + 1], 8 * offset);
#else
  std::uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const std::byte*>(words) + offset, sizeof word);
  return word;
#endif
}

/// Returns `sum` plus the products of the corresponding bytes of two words.
SLIPSTREAM_PORTABLE std::uint32_t add_byte_products(std::uint32_t sum, std::uint32_t one,
                                                    std::uint32_t other) {
#ifdef __CUDA_ARCH__
  return __dp4a(one, other, sum);
#else
  for (int shift = 0; shift < 32; shift += 8) sum += (one >> shift & 255) * (other >> shift & 255);
  return sum;
#endif
}

/// Returns a word that holds byte `number` of two words in turn, with that of `upper` at the top.
SLIPSTREAM_PORTABLE std::uint32_t alternate_bytes(std::uint32_t upper, std::uint32_t lower, int number) {
#ifdef __CUDA_ARCH__
  return __byte_perm(lower, upper, 0x4040 + 0x1111 * number);
#else
  return ((upper >> 8 * number & 255) << 8 | (lower >> 8 * number & 255)) * 0x10001;
#endif
}

/// Returns the number of the highest bit that is set. The word must not be 0.
SLIPSTREAM_PORTABLE int highest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(word));
#else
  return 31 - __builtin_clz(word);
#endif
}

}  // namespace slipstream::gpu
