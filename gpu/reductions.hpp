// Tallies for `reduce_planes`, and reading them on the host.
#pragma once

#include <cstring>
#include <limits>
#include <span>

#include "gpu/portable.hpp"

namespace slipstream::gpu {

/// Of values that are not negative.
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

/// Adds the planes in the grid's order, so that the split cannot change the sum.
template <class Partial>
Partial sum_planes(std::span<const std::byte> partials, std::size_t first, int planes) {
  Partial total;
  for (int z = 0; z < planes; ++z) total.add(read_at<Partial>(partials, first + z * sizeof(Partial)));
  return total;
}

}  // namespace slipstream::gpu
