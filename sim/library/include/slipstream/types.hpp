// The small types that the other headers share. Axes are the case's x, y and z; in 2D, z is 0.
#pragma once

#include <cstdint>

/// Marks a function or a lambda that runs for each cell. With nvcc it is compiled for the GPU too.
#ifdef __CUDACC__
#define SLIPSTREAM_HOST_DEVICE __host__ __device__
#else
#define SLIPSTREAM_HOST_DEVICE
#endif

#define SLIPSTREAM_API __attribute__((visibility("default")))

/// `cudaStream_t` is a pointer to this.
struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace slipstream {

struct Index {
  int x = 0;
  int y = 0;
  int z = 0;

  SLIPSTREAM_HOST_DEVICE bool operator==(const Index& other) const {
    return x == other.x && y == other.y && z == other.z;
  }
  SLIPSTREAM_HOST_DEVICE bool operator!=(const Index& other) const { return !(*this == other); }
};

/// A position in metres.
struct Point {
  double x = 0;
  double y = 0;
  double z = 0;
};

/// The cells from `low` up to, but not including, `high`.
struct Box {
  Index low;
  Index high;

  SLIPSTREAM_HOST_DEVICE Index size() const { return {high.x - low.x, high.y - low.y, high.z - low.z}; }
};

/// Names one of a model's arrays, whatever its type.
struct AnyArray {
  int number = -1;
};

/// Names an array of float, double or std::int32_t, with a value for each cell.
template <class Value>
struct Array : AnyArray {};

/// Names a function of time that the case gives.
struct Signal {
  int number = -1;
};

}  // namespace slipstream
