// Atomic operations for kernels. Callers must not rely on them to order other memory accesses.
#pragma once

#include <atomic>

#include "gpu/portable.hpp"

namespace slipstream::gpu {

using Word = unsigned long long;

SLIPSTREAM_PORTABLE void atomic_increment(Word& word) {
#ifdef __CUDA_ARCH__
  atomicAdd(&word, 1ULL);
#else
  __atomic_fetch_add(&word, 1, __ATOMIC_RELAXED);
#endif
}

SLIPSTREAM_PORTABLE void atomic_max(Word& word, Word value) {
#ifdef __CUDA_ARCH__
  if (word < value) atomicMax(&word, value);
#else
  const std::atomic_ref atomic(word);
  for (Word seen = atomic; seen < value && !atomic.compare_exchange_weak(seen, value);) continue;
#endif
}

/// Stores into pinned memory, which a host thread may be reading with `peek` at the same time.
SLIPSTREAM_PORTABLE void post(Word& word, Word value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile Word*>(&word) = value;
#else
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
#endif
}

inline Word peek(const Word& word) {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

}  // namespace slipstream::gpu
