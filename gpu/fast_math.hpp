// Square roots and reciprocals for hot kernels. In single precision, the GPU versions give up the last bit or
// two of accuracy to save a branch.
#pragma once

#include <cmath>

#include "gpu/portable.hpp"

namespace slipstream::gpu {

SLIPSTREAM_PORTABLE double fast_sqrt(double value) {
  return std::sqrt(value);
}

SLIPSTREAM_PORTABLE double fast_reciprocal(double value) {
  return 1 / value;
}

SLIPSTREAM_PORTABLE float fast_sqrt(float value) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return std::sqrt(value);
#endif
}

SLIPSTREAM_PORTABLE float fast_reciprocal(float value) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / value;
#endif
}

}  // namespace slipstream::gpu
