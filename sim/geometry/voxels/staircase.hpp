// How the cells of a body differ from its true shape.
#pragma once

#include "sim/geometry/voxels/body_instance.hpp"

namespace slipstream::geometry {

/// The true area that a side of a cell stands for, over that side's own. The side must part the body from its
/// outside. It is the normal's component across the side, so that a sphere's sides add up to its area and not
/// to one and a half times that.
double area_share(const BodyInstance& body, const Grid& grid, const Index& cell, int face);

/// The body's volume within the box, in cells, from its exact lengths along each row of cells in one
/// direction.
double volume_along(const BodyInstance& body, const Grid& grid, int axis);

}  // namespace slipstream::geometry
