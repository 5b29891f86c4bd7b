#include "sim/geometry/shapes/loft.hpp"

#include <numbers>

namespace slipstream::geometry {

using std::numbers::pi;

Outline circle(const Point& centre, const Point& axis, double radius, int corners) {
  const Point sideways = cross(axis, unit(std::abs(axis[0]) < 0.5 ? 0 : 1));
  const Point u = radius / length(sideways) * sideways;
  const Point v = cross(axis, u);
  Outline outline;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * pi * corner / corners;
    outline.push_back(centre + std::cos(angle) * u + std::sin(angle) * v);
  }
  return outline;
}

io::Mesh sweep(const std::vector<Outline>& outlines, io::Mesh mesh) {
  const auto corners = static_cast<std::uint32_t>(outlines.front().size());
  const auto first = static_cast<std::uint32_t>(mesh.points.size());
  for (const Outline& outline : outlines)
    mesh.points.insert(mesh.points.end(), outline.begin(), outline.end());
  const auto last = static_cast<std::uint32_t>(mesh.points.size()) - corners;
  for (std::uint32_t ring = first; ring < last; ring += corners) {
    for (std::uint32_t corner = 0; corner < corners; ++corner) {
      const std::uint32_t a = ring + corner;
      const std::uint32_t b = ring + (corner + 1) % corners;
      mesh.triangles.push_back({a, b, b + corners});
      mesh.triangles.push_back({a, b + corners, a + corners});
    }
  }
  for (std::uint32_t corner = 1; corner + 1 < corners; ++corner) {
    mesh.triangles.push_back({first, first + corner + 1, first + corner});
    mesh.triangles.push_back({last, last + corner, last + corner + 1});
  }
  return mesh;
}

io::Mesh sphere_mesh(const Point& centre, double radius, int facets) {
  std::vector<Outline> rings;
  for (int ring = 1; ring < facets / 2; ++ring) {
    const double angle = 2 * pi * ring / facets;
    rings.push_back(
        circle(centre - radius * std::cos(angle) * unit(2), unit(2), radius * std::sin(angle), facets));
  }
  return sweep(rings);
}

io::Mesh ahmed_body(double slant) {
  constexpr double body_length = 1.044;
  constexpr double width = 0.389;
  constexpr double height = 0.288;
  constexpr double clearance = 0.05;
  constexpr double nose_radius = 0.1;
  constexpr double slant_length = 0.222;
  constexpr double stilt_radius = 0.015;
  constexpr double stilt_spacing = 0.327;
  constexpr int facets = 48;

  const auto section = [](double x, double inset, double drop) {
    const double y = width / 2 - inset;
    const double bottom = clearance + inset;
    const double top = clearance + height - inset - drop;
    return Outline{{x, -y, bottom}, {x, y, bottom}, {x, y, top}, {x, -y, top}};
  };
  std::vector<Outline> sections;
  for (int facet = 0; facet <= facets; ++facet) {
    const double angle = pi / 2 * facet / facets;
    sections.push_back(section(nose_radius * (1 - std::cos(angle)), nose_radius * (1 - std::sin(angle)), 0));
  }
  sections.push_back(section(body_length - slant_length * std::cos(slant * pi / 180), 0, 0));
  sections.push_back(section(body_length, 0, slant_length * std::sin(slant * pi / 180)));

  io::Mesh mesh = sweep(sections);
  for (const double x : {0.202, 0.672}) {
    for (const double y : {-stilt_spacing / 2, stilt_spacing / 2}) {
      const auto at = [&](double z) { return circle({x, y, z}, unit(2), stilt_radius, facets); };
      mesh = sweep({at(0), at(clearance + stilt_radius)}, std::move(mesh));
    }
  }
  return mesh;
}

}  // namespace slipstream::geometry
