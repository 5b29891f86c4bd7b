// Reads the [zone] tables: fans and porous regions, which act on the fluid within them.
#pragma once

#include "sim/geometry/body.hpp"

namespace slipstream::flow {

struct Problem;

/// It accelerates the fluid by `push` - (`linear` + `quadratic` |u|) u. All is in SI units.
struct Zone {
  geometry::Body body;
  geometry::Point push{};
  double linear = 0;
  double quadratic = 0;
  double pressure_rise = 0;  ///< Its size, in Pa.
  int axis = 0;              ///< A fan's main axis, or else the one along which the zone is thinnest.
};

/// Throws InputError.
std::vector<Zone> read_zones(const Problem& problem, engine::Warnings& warnings);

/// Estimates the speed that the fans and the outlets drive through the zones. It is 0 if nothing does.
double speed_through_zones(const Problem& problem, double outlet_difference);
/// Estimates the largest difference of pressure that the zones cause, if a stream along them has `speed`.
double pressure_across_zones(const Problem& problem, double speed);
/// Returns the longest step in which the zones cannot stop a fluid that has about `speed`. With twice that
/// step, the stored momentum no longer tells the velocity.
double longest_step_for_zones(const Problem& problem, double speed);

}  // namespace slipstream::flow
