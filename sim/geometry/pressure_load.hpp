// Integrates a known pressure over the part of a body's true surface that touches the fluid.
#pragma once

#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::geometry {

struct Load {
  Point force{};
  Point moment{};
};

/// Both loads are in SI units; in 2D they are for a metre of depth.
struct PressureLoads {
  Load uniform;  ///< The load of a pressure of 1 Pa. It is exactly zero if fluid surrounds the body.
  Load linear;   ///< The load of the pressure `gradient` . (position - the middle of the box).
};

/// Moments are about `centre`. It traces rays along each axis, so gaps that the grid has closed stay open.
PressureLoads integrate_pressure(const Voxels& voxels, const Body& body, const Point& gradient,
                                 const Point& centre);

}  // namespace slipstream::geometry
