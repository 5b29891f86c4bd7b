#include "sim/geometry/region.hpp"

#include <fmt/format.h>

namespace slipstream::geometry {
namespace {

/// The distance between two boxes. If they overlap, it is minus the depth of the overlap.
double separation(const Bounds& one, const Bounds& other) {
  Point gaps{};
  double widest = -endless;
  for (int axis = 0; axis < 3; ++axis) {
    const double gap = std::max(one.low[axis] - other.high[axis], other.low[axis] - one.high[axis]);
    gaps[axis] = std::max(gap, 0.0);
    widest = std::max(widest, gap);
  }
  return length(gaps) + std::min(widest, 0.0);
}

}  // namespace

double Region::distance(const Point& point) const {
  return separation(core, {point, point}) - radius;
}

bool Region::overlaps(const Region& other, double depth) const {
  return separation(core, other.core) - radius - other.radius < -depth;
}

Region read_region(const config::Value& table, const Grid& grid, int axis) {
  table.allow({"center", "radius", "min", "max"});
  const bool is_disc = table["center"].exists() || table["radius"].exists();
  if (is_disc && (table["min"].exists() || table["max"].exists()))
    table.fail("must be a disc or a rectangle; give center and radius, or min and max");
  Region region;
  const auto read = [&](const config::Value& value, Point& corner) {
    const Point given = engine::read_point(value, grid);
    for (int along = 0; along < grid.dimensions; ++along)
      corner[along] = along == axis ? corner[along] : given[along];
  };
  if (is_disc) region.radius = table["radius"].positive();
  if (is_disc || table["min"].exists()) read(table[is_disc ? "center" : "min"], region.core.low);
  if (is_disc || table["max"].exists()) read(table[is_disc ? "center" : "max"], region.core.high);
  for (int along = 0; along < grid.dimensions && !is_disc; ++along) {
    if (region.core.low[along] >= region.core.high[along])
      table["max"].fail(fmt::format("must be greater than min along {}", engine::axis_names[along]));
  }
  return region;
}

}  // namespace slipstream::geometry
