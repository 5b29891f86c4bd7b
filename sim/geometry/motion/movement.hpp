// Reads how a body moves: the keys `spin` and `displacement`.
#pragma once

#include "sim/geometry/body.hpp"

namespace slipstream::geometry {

/// A body turns about its axis, and is then displaced with it.
struct Movement {
  config::Value key;  ///< It is `displacement` if there is one, and otherwise `spin`.
  bool spins = false;
  bool is_surface_only = false;
  Point axis{0, 0, 1};  ///< It has length 1.
  Point centre{};
  double rate = 0;  ///< In radians per second, before the signal scales it.
  std::optional<config::Expression> signal{};
  std::vector<config::Expression> displacement{};
  double radius = 0;  ///< The surface's greatest distance from the axis.
  Bounds turned{};    ///< They hold the body at any angle, without its displacement.

  /// Returns the velocity that the spin gives a point, before the signal scales it.
  Point spin_velocity(const Point& point) const { return rate * cross(axis, point - centre); }
  /// Whether the two turn as one.
  bool spins_like(const Movement& other) const;
  /// Returns a bound for the surface's speed up to a time. Throws InputError, as does the next function.
  double top_speed(double end) const;
  /// Returns the bounds of all places that the body reaches up to a time.
  Bounds swept_bounds(double end) const;
};

/// Returns nothing for a fixed body. Throws InputError.
std::optional<Movement> read_movement(const Body& body, const Grid& grid, engine::Warnings& warnings);

}  // namespace slipstream::geometry
