// Judges how well the grid holds each body.
#pragma once

#include "sim/engine/case/setup_report.hpp"
#include "sim/geometry/voxels/links.hpp"

namespace slipstream::geometry {

/// The facts alone.
engine::SetupReport describe(const std::vector<Body>& bodies, const Grid& grid,
                             const std::vector<std::int64_t>& solid_cells);

/// For bodies in a fluid. Throws InputError for a body that changes nothing, or bodies that leave no fluid.
engine::SetupReport survey(const std::vector<Body>& bodies, const Voxels& voxels, const Links& links,
                           engine::Warnings& warnings);

/// The same from a sample of the cells, as far as that can tell.
engine::SetupReport estimate_report(const std::vector<Body>& bodies, const Space& space,
                                    engine::Warnings& warnings);

}  // namespace slipstream::geometry
