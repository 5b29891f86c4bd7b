// The [probes] table, and the fluid cells from which each probe is interpolated.
#pragma once

#include "sim/engine/diagnostics/probes.hpp"
#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::geometry {

struct Probe {
  std::string name;
  config::Value source;
  Point position{};
};

/// Both functions throw InputError for a point outside the box.
Point read_point_in_box(const config::Value& value, const Grid& grid);
std::vector<Probe> read_probes(const config::Value& table, const Grid& grid);

/// Interpolates from the fluid cells around a probe. Throws InputError for a probe that has none near it.
engine::ProbeStencil find_stencil(const Probe& probe, const Voxels& voxels, const engine::Layout& layout);

}  // namespace slipstream::geometry
