// Macros for functions that are compiled for both host and device. SLIPSTREAM_PORTABLE_CALL is for rare
// paths, which would be slow to compile if they were inlined everywhere. SLIPSTREAM_PORTABLE_KERNEL is for a
// large functor, whose lambdas the host compiler would otherwise not inline.
#pragma once

#ifdef __CUDACC__
#define SLIPSTREAM_PORTABLE __host__ __device__ __forceinline__
#define SLIPSTREAM_PORTABLE_CALL __host__ __device__ __noinline__
#define SLIPSTREAM_PORTABLE_KERNEL SLIPSTREAM_PORTABLE
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// With a sanitizer, a fully inlined kernel takes up to ten minutes to compile.
#define SLIPSTREAM_PORTABLE inline
#define SLIPSTREAM_PORTABLE_CALL
#define SLIPSTREAM_PORTABLE_KERNEL
#else
#define SLIPSTREAM_PORTABLE [[gnu::always_inline]] inline
#define SLIPSTREAM_PORTABLE_CALL [[gnu::noinline]]
#define SLIPSTREAM_PORTABLE_KERNEL [[gnu::flatten, gnu::noinline]]
#endif
