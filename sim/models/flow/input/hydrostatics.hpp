// Relates the outlets' pressures and the initial pressure to the hydrostatic pressure.
#pragma once

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

/// Sets the hydrostatic datum, each outlet's hydrostatic part, the outlets' level and the initial pressure.
void settle_pressures(Problem& problem, engine::Warnings& warnings);

/// Returns the pressure that an outlet holds, minus its hydrostatic part, for a value of its signal.
inline double driving_pressure(const Boundary& outlet, double factor) {
  return factor * outlet.pressure - outlet.hydrostatic_part;
}

}  // namespace slipstream::flow
