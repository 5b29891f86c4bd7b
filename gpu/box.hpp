// An axis-aligned block of cells, and index arithmetic on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace slipstream::gpu {

using Index = std::array<int, 3>;

/// The cells from `low` up to, but not including, `high`.
struct Box {
  Index low{};
  Index high{};

  constexpr int extent(int axis) const { return std::max(high[axis] - low[axis], 0); }
  constexpr Index size() const { return {extent(0), extent(1), extent(2)}; }
  constexpr std::int64_t cells() const { return std::int64_t{extent(0)} * extent(1) * extent(2); }
  constexpr bool empty() const { return cells() == 0; }

  constexpr bool contains(const Index& cell) const {
    return !intersection({cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}}).empty();
  }

  /// Returns a cell's index in a dense array over the box, with the first axis running fastest.
  constexpr std::int64_t linear_index(const Index& cell) const {
    return (std::int64_t{cell[2] - low[2]} * extent(1) + cell[1] - low[1]) * extent(0) + cell[0] - low[0];
  }

  /// Returns a copy of this box that spans [first, end) along `axis`.
  constexpr Box with_range(int axis, int first, int end) const {
    Box box = *this;
    box.low[axis] = first;
    box.high[axis] = end;
    return box;
  }

  /// Returns part `index` of `count` along `axis`. Sizes differ by at most one cell, larger parts first.
  constexpr Box split(int axis, int index, int count) const {
    const auto start = [&](int i) {
      return low[axis] + i * (extent(axis) / count) + std::min(i, extent(axis) % count);
    };
    return with_range(axis, start(index), start(index + 1));
  }

  constexpr Box intersection(const Box& other) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box.low[axis] = std::max(low[axis], other.low[axis]);
      box.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return box;
  }

  bool operator==(const Box&) const = default;
};

/// Returns an index whose entry i is `index[axes[i]]`. It avoids variable subscripts, which would move the
/// index out of a GPU's registers.
constexpr Index permute(const Index& index, const Index& axes) {
  const auto pick = [&](int axis) { return axis == 0 ? index[0] : axis == 1 ? index[1] : index[2]; };
  return {pick(axes[0]), pick(axes[1]), pick(axes[2])};
}

template <class Integer>
constexpr Integer ceil_div(Integer total, Integer piece) {
  return (total + piece - 1) / piece;
}

/// Visits the cells on the calling host thread, with the first axis running fastest.
template <class Visit>
void for_each_cell(const Box& box, Visit&& visit) {
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      for (int x = box.low[0]; x < box.high[0]; ++x) visit(Index{x, y, z});
    }
  }
}

}  // namespace slipstream::gpu
