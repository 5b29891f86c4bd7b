// Makes closed meshes from cross-sections.
#pragma once

#include "io/mesh/mesh.hpp"
#include "sim/geometry/vector.hpp"

namespace slipstream::geometry {

/// A convex polygon. It runs anticlockwise, seen from the next one.
using Outline = std::vector<Point>;

/// `axis` has length 1.
Outline circle(const Point& centre, const Point& axis, double radius, int corners);

/// Adds to `mesh` a skin over outlines that have the same number of corners, and a lid on each end.
io::Mesh sweep(const std::vector<Outline>& outlines, io::Mesh mesh = {});

/// `facets` go round the equator, and the mesh has about their square in triangles.
io::Mesh sphere_mesh(const Point& centre, double radius, int facets);

/// The car model of Ahmed, Ramm and Faltin (1984), on its four stilts. It faces -x with its nose at x = 0,
/// and stands on z = 0. `slant` is the rear window's angle in degrees.
io::Mesh ahmed_body(double slant);

}  // namespace slipstream::geometry
