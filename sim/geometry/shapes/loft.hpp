// Makes closed meshes from cross-sections.
#pragma once

#include "io/mesh/mesh.hpp"
#include "sim/geometry/vector.hpp"

namespace slipstream::geometry {

/// A convex polygon. Its corners run anticlockwise when seen from the next outline.
using Outline = std::vector<Point>;

/// `axis` has length 1.
Outline circle(const Point& centre, const Point& axis, double radius, int corners);

/// Adds to `mesh` a surface through the outlines, capped at both ends. They must have equally many corners.
io::Mesh sweep(const std::vector<Outline>& outlines, io::Mesh mesh = {});

/// The mesh has `facets` edges around its equator, and about `facets` squared triangles.
io::Mesh sphere_mesh(const Point& centre, double radius, int facets);

/// The car model of Ahmed, Ramm and Faltin (1984), on its four stilts. It faces -x with its nose at x = 0,
/// and stands on z = 0. `slant` is the rear window's angle in degrees.
io::Mesh ahmed_body(double slant);

}  // namespace slipstream::geometry
