// A disc or a rectangle in a plane that is normal to an axis, as the key `region` gives it.
#pragma once

#include "sim/geometry/vector.hpp"

namespace slipstream::geometry {

/// It holds the points within `radius` of a box, and has no end along its axis. The default is everything.
struct Region {
  Bounds core{{-endless, -endless, -endless}, {endless, endless, endless}};
  double radius = 0;

  /// The distance from the region's edge, which is negative inside.
  double distance(const Point& point) const;
  /// Whether the two share an area that is more than `depth` deep.
  bool overlaps(const Region& other, double depth) const;
};

/// Reads { center, radius } or { min, max }. Coordinates along `axis` are ignored. Throws InputError.
Region read_region(const config::Value& table, const Grid& grid, int axis);

}  // namespace slipstream::geometry
