// Reads the keys that choose the wall model, which bodies and the box's walls have in common.
#pragma once

#include "config/value.hpp"

namespace slipstream::flow {

struct WallTreatment {
  bool is_modelled = false;
  double roughness = 0;  ///< The size of the equivalent sand grain, in metres.
  double mixing_share =
      1;  ///< How far the boundary layer fills the cells whose eddy viscosity the wall raises.
};

/// Returns the key that has turned a wall's model on.
inline config::Value wall_model_key(const config::Value& table) {
  return table[table["wall_model"].exists() ? "wall_model" : "roughness"];
}

/// Throws InputError.
inline WallTreatment read_wall_treatment(const config::Value& table) {
  WallTreatment treatment;
  if (table["roughness"].exists()) treatment.roughness = table["roughness"].number();
  if (treatment.roughness < 0) table["roughness"].fail("must not be negative");
  treatment.is_modelled =
      table["wall_model"].exists() ? table["wall_model"].flag() : table["roughness"].exists();
  if (!treatment.is_modelled && treatment.roughness > 0)
    table["roughness"].fail("works only with the wall model; remove it, or wall_model = false");
  if (treatment.is_modelled) table["wall_model"].note_reading("true");  // A resumed run must not change it.
  return treatment;
}

}  // namespace slipstream::flow
