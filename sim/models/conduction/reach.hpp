// Finds the cells that a given temperature acts on, directly or through other cells.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "gpu/box.hpp"

namespace slipstream::conduction {

class Reach {
 public:
  explicit Reach(const gpu::Box& all) : all_(all), is_reached_(all.cells()) {}

  void add(const gpu::Index& cell) {
    if (is_reached_[all_.linear_index(cell)]) return;
    is_reached_[all_.linear_index(cell)] = true;
    front_.push(cell);
  }

  /// `beyond(cell, side)` returns the cell that exchanges heat through that side, if there is one.
  template <class Beyond>
  void spread(const Beyond& beyond) {
    for (; !front_.empty(); front_.pop()) {
      for (int side = 0; side < 6; ++side) {
        if (const std::optional<gpu::Index> next = beyond(front_.front(), side)) add(*next);
      }
    }
  }

  /// Returns a region that has more than a few stray cells out of reach, or -1. `region_of(cell)` is below
  /// `regions`, and is -1 for a cell that does not count.
  template <class RegionOf>
  int find_cut_off(std::size_t regions, const RegionOf& region_of) const {
    std::vector<std::array<std::int64_t, 2>> counts(regions);
    gpu::for_each_cell(all_, [&](const gpu::Index& cell) {
      if (const int region = region_of(cell); region >= 0)
        ++counts[region][is_reached_[all_.linear_index(cell)] ? 1 : 0];
    });
    const auto found =
        std::ranges::find_if(counts, [](const auto& count) { return 100 * count[0] > count[1]; });
    return found == counts.end() ? -1 : static_cast<int>(found - counts.begin());
  }

 private:
  gpu::Box all_;
  std::vector<bool> is_reached_;
  std::queue<gpu::Index> front_;
};

}  // namespace slipstream::conduction
