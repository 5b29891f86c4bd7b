// Tallies for `reduce_planes`, and reading them on the host.
#pragma once

#include <cstring>
#include <limits>
#include <span>

#include "gpu/portable.hpp"

namespace slipstream::gpu {

/// Of values that are not negative.
struct Largest {
  double value = 0;

  SLIPSTREAM_PORTABLE void add(const Largest& other) {
    if (other.value > value) value = other.value;
  }
};

struct Spread {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  double sum = 0;

  SLIPSTREAM_PORTABLE void add(const Spread& other) {
    if (other.least < least) least = other.least;
    if (other.most > most) most = other.most;
    sum += other.sum;
  }
};

template <class Value>
Value read_at(std::span<const std::byte> tallies, std::size_t place) {
  Value value;
  std::memcpy(&value, &tallies[place], sizeof value);
  return value;
}

/// Adds the planes in the grid's order, so that the split cannot change the sum.
template <class Tally>
Tally sum_planes(std::span<const std::byte> tallies, std::size_t first, int planes) {
  Tally total;
  for (int z = 0; z < planes; ++z) total.add(read_at<Tally>(tallies, first + z * sizeof(Tally)));
  return total;
}

}  // namespace slipstream::gpu
