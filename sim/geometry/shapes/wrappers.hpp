// Shapes that are made from another shape: a turned one, and a row or a ring of copies.
#pragma once

#include "sim/geometry/shapes/shape.hpp"

namespace slipstream::geometry {

/// A rotation about a pivot, and then a shift.
struct Motion {
  Point turned(const Point& vector) const {
    return vector[0] * columns[0] + vector[1] * columns[1] + vector[2] * columns[2];
  }
  Point operator()(const Point& point) const {
    const Point arm = point - pivot;
    return pivot + arm[0] * columns[0] + arm[1] * columns[1] + arm[2] * columns[2] + shift;
  }
  Point turned_back(const Point& vector) const {
    return {dot(vector, columns[0]), dot(vector, columns[1]), dot(vector, columns[2])};
  }
  Point undone(const Point& point) const { return pivot + turned_back(point - shift - pivot); }

  std::array<Point, 3> columns{unit(0), unit(1), unit(2)};
  Point pivot{};
  Point shift{};
};

/// `axis` has length 1, and the turn is right-handed.
Motion turn_about(const Point& pivot, const Point& axis, double radians, const Point& shift = {});
Point turn_vector(const Point& vector, const Point& axis, double radians);

/// The bounds are those of the shape's surface mesh, so it should have flat faces.
std::unique_ptr<Shape> make_moved(std::shared_ptr<const Shape> shape, const Motion& motion);
/// The first copy is the shape itself.
std::unique_ptr<Shape> make_row(std::shared_ptr<const Shape> shape, int count, const Point& step);
/// Each copy is turned by `radians` more than the last.
std::unique_ptr<Shape> make_ring(const std::shared_ptr<const Shape>& shape, int count, const Point& centre,
                                 const Point& axis, double radians);

}  // namespace slipstream::geometry
