// Estimates how fast the lattice's sound must be for a flow through inlets and outlets to stay
// incompressible. docs/reference/flow.md gives the rules.
#pragma once

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

/// The density may vary by this share with the automatic time step.
inline constexpr double usual_density_range = 0.05;

/// What the inlets and the shape of the passage tell about the flow before it is computed.
struct Passage {
  Passage(const Problem& problem, double end);

  double length = 0;         ///< The distance that sound must cover, in metres.
  double inflow = 0;         ///< The peak flow rate of the inlets.
  double top_speed = 0;      ///< The mean speed in the narrowest section, at that flow rate.
  double friction = 0;       ///< The rate at which laminar wall friction slows the flow, in 1/s.
  double pressure_drop = 0;  ///< In Pa.
};

struct SoundSpeed {
  double speed = 0;
  std::string reason;  ///< It completes "too long for ...".
};

/// Returns the lowest speed of sound that suits the case, or zero if nothing limits it.
SoundSpeed required_sound_speed(const Problem& problem, const Passage& passage, double end);

}  // namespace slipstream::flow
