// Reads the keys that turn, shift and repeat a body. All functions throw InputError.
#pragma once

#include "sim/geometry/body.hpp"
#include "sim/geometry/shapes/wrappers.hpp"

namespace slipstream::geometry {

/// The unit `degree` turns an angle into radians, which is wrong for a key that takes degrees.
void require_plain_degrees(const config::Value& angle);

/// Returns a vector of length 1. A 2D case may give z too.
Point read_direction(const config::Value& value, const Grid& grid);
/// Does the same, but a 2D case must give an axis along z.
Point read_axis_of_turn(const config::Value& value, const Grid& grid);

/// Reads `rotate`, `pivot` and `translate`. `middle` is the pivot "center".
Motion read_motion(const config::Value& table, const Grid& grid, const Point& middle);

/// Does the same for an exact shape, if it has any of those keys.
std::optional<Motion> read_shape_motion(const config::Value& table, const Grid& grid, const Point& middle,
                                        engine::Warnings& warnings);

/// Applies the key `repeat`.
void repeat(Body& body, const Grid& grid);

}  // namespace slipstream::geometry
