// Measures how the staircase of a body's cells differs from its true shape.
#pragma once

#include "sim/geometry/voxels/body_instance.hpp"

namespace slipstream::geometry {

/// Returns the true surface area that a cell's side stands for, as a fraction of the side's area. The side
/// must lie between the body and its outside. The result is the cosine between the two normals, so a sphere's
/// sides add up to its true area and not to 1.5 times that.
double area_share(const BodyInstance& body, const Grid& grid, const Index& cell, int face);

/// Returns the body's volume within the box, in cells, by summing its exact chord lengths along `axis`.
double volume_along(const BodyInstance& body, const Grid& grid, int axis);

}  // namespace slipstream::geometry
