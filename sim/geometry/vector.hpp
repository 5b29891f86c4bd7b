// Points, directions and bounding boxes, in metres.
#pragma once

#include <cmath>
#include <limits>

#include "sim/engine/grid/grid.hpp"

namespace slipstream::geometry {

using engine::Box;
using engine::Grid;
using engine::Index;
using engine::Point;

inline Point operator+(const Point& a, const Point& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Point operator-(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Point operator*(double factor, const Point& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Point& a) {
  return std::sqrt(dot(a, a));
}

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Point unit(int axis) {
  Point direction{};
  direction[axis] = 1;
  return direction;
}

inline constexpr double endless = std::numeric_limits<double>::infinity();

/// An axis-aligned bounding box, which is empty by default.
struct Bounds {
  Point low{endless, endless, endless};
  Point high{-endless, -endless, -endless};

  Point size() const { return high - low; }
  Point middle() const { return 0.5 * (low + high); }

  void add(const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }

  bool overlaps(const Bounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (low[axis] > other.high[axis] || high[axis] < other.low[axis]) return false;
    }
    return true;
  }

  bool encloses(const Bounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (low[axis] >= other.low[axis] || high[axis] <= other.high[axis]) return false;
    }
    return true;
  }
};

/// No two components are in a simple ratio, so a line in this direction meets no regular edge or diagonal.
inline constexpr Point jitter_direction{0.8147, 0.5469, 0.6557};

/// A 2D grid counts as one cell thick.
inline Bounds bounds_of(const Grid& grid) {
  const Point half = grid.spacing / 2 * Point{1, 1, 1};
  return {grid.centre({}) - half,
          grid.centre({grid.cells[0] - 1, grid.cells[1] - 1, grid.cells[2] - 1}) + half};
}

}  // namespace slipstream::geometry
