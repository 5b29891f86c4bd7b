// Turns the values at a body's facets into smooth fields on its true surface.
#pragma once

#include "io/surface_map.hpp"
#include "sim/models/flow/diagnostics/surface_smoothing.hpp"
#include "sim/models/flow/flow.hpp"

namespace slipstream::flow {

std::vector<io::Field> surface_fields();

using SurfaceStress = SurfaceSmoothing::Stress;

/// The map has an output for each of `surface_fields`. `stresses(measured)` returns one for each vertex, and
/// `spacing(vertex)` the size of the cells there.
io::SurfaceMap map_stresses(
    const Flow& flow, const Reference& reference, geometry::WettedSurface surface,
    const std::function<std::vector<SurfaceStress>(std::span<const double>)>& stresses,
    const std::function<double(std::size_t)>& spacing);

/// A further field, whose integral over each facet another module measures.
struct AreaMean {
  io::Field field;
  double unit = 1;
  double zero = 0;
};

/// The map has an output for each of `surface_fields`, and then for each of `means`. If there are any of
/// those, each facet's values go on with its area and their integrals.
io::SurfaceMap map_surface(const Flow& flow, std::size_t body, const std::vector<AreaMean>& means = {});

}  // namespace slipstream::flow
