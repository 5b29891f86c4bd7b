// Compiles a hot loop for several instruction sets, and picks the widest that this processor has.
#pragma once

#include "gpu/cpu/lanes.hpp"

namespace slipstream::gpu::cpu {

#ifdef __x86_64__
template <class Real, class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,fma"), gnu::flatten]] void run_avx512(const Work& work) {
  work.template operator()<Lanes<Real, 64>>();
}

template <class Real, class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Work& work) {
  work.template operator()<Lanes<Real, 32>>();
}
#endif

template <class Real, class Work>
[[gnu::flatten]] void run_baseline(const Work& work) {
  work.template operator()<Lanes<Real, 16>>();
}

/// `work` takes a type of Lanes as its template argument. All versions round alike, because the build turns
/// floating-point contraction off.
template <class Real, class Work>
void run_vectorised(const Work& work) {
#if defined(__SANITIZE_ADDRESS__)
  work.template operator()<Lanes<Real, 64>>();  // The widest vectors reach furthest past a row's end.
#elif defined(__SANITIZE_THREAD__)
  work.template operator()<Lanes<Real, 16>>();  // One version is enough, and compiles sooner.
#else
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return run_avx512<Real>(work);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_avx2<Real>(work);
#endif
  run_baseline<Real>(work);
#endif
}

}  // namespace slipstream::gpu::cpu
