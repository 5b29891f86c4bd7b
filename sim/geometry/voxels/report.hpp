// Reports how well the grid resolves each body.
#pragma once

#include "sim/engine/case/setup_report.hpp"
#include "sim/geometry/voxels/links.hpp"

namespace slipstream::geometry {

/// These two return the figures of bodies, without any checks or warnings.
engine::SetupReport::Body describe(const Body& body, const Grid& grid, std::int64_t solid_cells);
engine::SetupReport describe(const std::vector<Body>& bodies, const Grid& grid,
                             const std::vector<std::int64_t>& solid_cells);

/// Also checks bodies in a fluid. Throws InputError if a body has no effect, or if the bodies leave no fluid.
/// If `is_judged` is given, it has a flag for each body, and the others cause neither errors nor warnings.
engine::SetupReport make_report(const std::vector<Body>& bodies, const Voxels& voxels, const Links& links,
                                engine::Warnings& warnings, const std::vector<bool>& is_judged = {});

/// Does as much of `report` as is possible from a sample of the cells.
engine::SetupReport estimate_report(const std::vector<Body>& bodies, const Space& space,
                                    engine::Warnings& warnings);

}  // namespace slipstream::geometry
