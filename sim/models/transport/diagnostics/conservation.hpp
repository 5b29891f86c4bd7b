// Follows how much of a scalar the moving bodies have lost or made, since they do not conserve it exactly.
#pragma once

#include "sim/engine/contract/diagnostics.hpp"

namespace slipstream::transport {

/// A scalar at one monitor row, in the lattice units of level 0.
struct Inventory {
  double capacity = 0;  ///< That of the whole box. A cell of the fluid has 1.
  double mean = 0;      ///< It is weighted by the capacities.
  double spread = 0;    ///< The distance from the mean to the nearer end of the range.
  double gain = 0;      ///< What the sources and surfaces add to `capacity` times `mean` in a step.
  double passing = 0;   ///< What passes through the box in a step.
};

/// Returns the column NAME_conservation_error.
engine::Column conservation_column(const std::string& name,
                                   std::function<Inventory(const engine::Totals&)> take_inventory);

}  // namespace slipstream::transport
