// Which cells of the grid are solid.
#pragma once

#include "sim/geometry/voxels/body_instance.hpp"

namespace slipstream::geometry {

/// Ducts unite, and then the solids are taken out of them. With no bodies it takes no memory.
class Voxels {
 public:
  /// `bodies` must outlive it.
  Voxels(const std::vector<Body>& bodies, const Space& space);

  const Space& space() const { return space_; }
  const std::vector<BodyInstance>& instance() const { return instances_; }
  bool is_solid(const Index& cell) const { return !solid_.empty() && solid_[space_.grid.number(cell)] != 0; }
  /// 1 or 0 for each cell, in a frame's order; empty with no bodies.
  const std::vector<std::uint8_t>& solid() const { return solid_; }
  /// For each body, the cells inside it; for a duct, those outside it.
  const std::vector<std::int64_t>& solid_cells() const { return solid_cells_; }

  std::optional<Index> wrap(const Index& cell) const { return space_.wrap(cell); }

 private:
  Space space_;
  std::vector<BodyInstance> instances_;
  std::vector<std::int64_t> solid_cells_;
  std::vector<std::uint8_t> solid_;
};

/// Voxels::solid at the centres of another grid.
std::vector<std::uint8_t> sample_solid(const std::vector<Body>& bodies, const Space& space,
                                       const Grid& samples);

/// Voxels::solid_cells from a sample of each body's cells, for a grid that is too large to hold.
std::vector<std::int64_t> estimate_solid_cells(const std::vector<Body>& bodies, const Space& space);

}  // namespace slipstream::geometry
