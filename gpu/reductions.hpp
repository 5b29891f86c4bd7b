// Partial results for `reduce_planes`, and functions that read them on the host.
#pragma once

#include <cstring>
#include <limits>
#include <span>

#include "gpu/portable.hpp"

namespace slipstream::gpu {

/// The maximum starts at 0, so the values must not be negative.
struct Max {
  double value = 0;

  SLIPSTREAM_PORTABLE void add(const Max& other) {
    if (other.value > value) value = other.value;
  }
};

struct MinMaxSum {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double sum = 0;

  SLIPSTREAM_PORTABLE void add(const MinMaxSum& other) {
    if (other.min < min) min = other.min;
    if (other.max > max) max = other.max;
    sum += other.sum;
  }
};

template <class Value>
Value read_at(std::span<const std::byte> partials, std::size_t place) {
  Value value;
  std::memcpy(&value, &partials[place], sizeof value);
  return value;
}

/// Adds the planes' partial results in grid order, so that partitioning cannot change the sum.
template <class Partial>
Partial sum_planes(std::span<const std::byte> partials, std::size_t first, int planes) {
  Partial total;
  for (int z = 0; z < planes; ++z) total.add(read_at<Partial>(partials, first + z * sizeof(Partial)));
  return total;
}

}  // namespace slipstream::gpu
