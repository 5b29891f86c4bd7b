// A body on the grid, or its image across a periodic face, and what lies inside it.
#pragma once

#include "sim/geometry/body.hpp"

namespace slipstream::geometry {

/// How the bodies go on beyond a face of the box.
enum class FaceExtension {
  periodic,
  wall,       ///< They end there.
  inlet,      ///< They end there, and leave alone the links that cross the face.
  extrusion,  ///< They go straight on, as the flow does beyond a slip wall or an outlet.
};

struct Space {
  Grid grid;
  std::array<FaceExtension, 6> faces{};  ///< The low and the high one of x, y and z.

  /// The cell that an index stands for, which differs beyond a periodic face. None beyond any other.
  std::optional<Index> wrap(Index cell) const;
};

struct BodyInstance {
  const Body* body = nullptr;
  int number = 0;  ///< Of the body.
  Point shift{};   ///< From the body to this image.

  /// The cells whose centres may lie within `margin` cells of it.
  Box cells(const Grid& grid, double margin) const;
  Crossings crossings(Segment segment) const;
  bool comes_near(const Point& point, double distance) const {
    return body->shape->comes_near(point - shift, distance);
  }

  /// A point is inside if the surface winds round it, seen along most of the axes' directions. So shells that
  /// overlap unite, and a hole does not let the outside in.
  bool contains(const Point& point, int dimensions) const;
  /// The same for the centres of a box of cells: 1 or 0 for each, in the box's order.
  std::vector<std::uint8_t> contains(const Grid& grid, const Box& box) const;
};

/// Each body, and its images where it crosses one face of a periodic pair. One that crosses both is cut off
/// at them, unless it is a sphere.
std::vector<BodyInstance> place(const std::vector<Body>& bodies, const Space& space);

}  // namespace slipstream::geometry
