#include "sim/models/flow/input/zone.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/geometry/placement.hpp"
#include "sim/geometry/repair/edges.hpp"
#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {
namespace {

/// Returns the longest way through one piece of a shape, along a direction of length 1.
double thickness_along(const geometry::Shape& shape, const Point& direction) {
  constexpr std::uint32_t max_rays = 300;
  const io::Mesh mesh = shape.surface();
  const auto triangles = static_cast<std::uint32_t>(mesh.triangles.size());
  double longest = 0;
  for (std::uint32_t triangle = 0; triangle < triangles; triangle += triangles / max_rays | 1U) {
    const geometry::Crossings found =
        shape.crossings({geometry::centroid_of(geometry::corners_of(mesh, triangle)), direction});
    if (found.size() >= 2) longest = std::max(longest, found[1].at - found[0].at);
  }
  return longest;
}

void read_fan(const Problem& problem, Zone& zone, engine::Warnings& warnings) {
  const config::Value table = zone.body.table;
  const bool is_cylinder = table["radius"].exists() && !zone.body.is_ball;
  if (is_cylinder && !table["length"].exists())
    table["length"].fail("is missing; add the fan's thickness, over which the pressure rises");
  if (!table["axis"].exists() && (!is_cylinder || problem.grid.dimensions == 2))
    table["axis"].fail("is missing; add the direction in which the fan blows");
  const Point direction = is_cylinder ? zone.body.axis
                                      : geometry::read_motion(table, problem.grid, zone.body.middle)
                                            .turned(geometry::read_direction(table["axis"], problem.grid));
  if (problem.grid.dimensions == 2 && direction[2] != 0)
    table["axis"].fail("points out of the plane of this 2D case; give the direction in which the fan blows");
  const double rise = table["pressure_rise"].number();
  const double thickness = thickness_along(*zone.body.shape, direction);
  if (thickness == 0) table.fail("has no thickness along its axis; give it about two cells");
  zone.push = rise / problem.density / thickness * direction;
  zone.pressure_rise = std::abs(rise);
  zone.axis =
      static_cast<int>(std::ranges::max_element(direction, {}, [](double part) { return std::abs(part); }) -
                       direction.begin());
  const geometry::Bounds own = zone.body.shape->bounds();
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  const double outside =
      std::max(box.low[zone.axis] - own.low[zone.axis], own.high[zone.axis] - box.high[zone.axis]);
  if (!problem.space().periodic[zone.axis] && std::abs(direction[zone.axis]) > 0.999 &&
      outside > 0.01 * thickness)
    warnings.push_back(table.message(fmt::format(
        "reaches {:.2g} m out of the box along its axis, so the fluid gets only a part of its pressure rise; "
        "move it inside",
        outside)));
}

Zone read_zone(const Problem& problem, geometry::Body body, engine::Warnings& warnings) {
  const config::Value table = body.table;
  if (body.image) table["file"].fail("is a voxel image; a zone needs a shape or a mesh");
  if (body.is_duct) table["inside"].fail("does not apply to a zone; remove it");
  const Point size = body.shape->bounds().size();
  Zone zone{.body = std::move(body),
            .axis = static_cast<int>(std::min_element(size.begin(), size.begin() + problem.grid.dimensions) -
                                     size.begin())};
  if (table["permeability"].exists()) zone.linear = problem.viscosity / table["permeability"].positive();
  if (table["inertial_loss"].exists()) zone.quadratic = table["inertial_loss"].number() / 2;
  if (zone.quadratic < 0) table["inertial_loss"].fail("must not be negative");
  if (table["pressure_rise"].exists()) {
    read_fan(problem, zone, warnings);
  } else if (!table["permeability"].exists() && !table["inertial_loss"].exists()) {
    table.fail(
        "does nothing; add pressure_rise for a fan, or permeability or inertial_loss for a porous region");
  } else if (table["axis"].exists() && (!table["radius"].exists() || zone.body.is_ball)) {
    table["axis"].fail("belongs to a fan; a porous region resists alike in all directions, so remove it");
  }
  return zone;
}

/// Returns the length of a zone along the stream, or 0 if the fluid can pass beside it.
double blocking_length(const Problem& problem, const Zone& zone) {
  const auto duct = std::ranges::find(problem.bodies, true, &geometry::Body::is_duct);
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  const geometry::Bounds passage = duct == problem.bodies.end() ? box : duct->shape->bounds();
  const geometry::Bounds own = zone.body.shape->bounds();
  std::vector<int> open_axes;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (own.low[axis] > std::max(box.low[axis], passage.low[axis]) + problem.grid.spacing ||
        own.high[axis] < std::min(box.high[axis], passage.high[axis]) - problem.grid.spacing)
      open_axes.push_back(axis);
  }
  if (open_axes.size() > 1) return 0;
  const int along = open_axes.empty() ? zone.axis : open_axes.front();
  return std::min(own.size()[along], box.size()[along]);
}

/// The zones that block the passage cause the pressure drop (linear + quadratic u) u, over the density.
struct Resistance {
  double linear = 0;
  double quadratic = 0;
  double rise = 0;  ///< That of all fans, in Pa.

  explicit Resistance(const Problem& problem) {
    for (const Zone& zone : problem.zones) {
      linear += blocking_length(problem, zone) * zone.linear;
      quadratic += blocking_length(problem, zone) * zone.quadratic;
      rise += zone.pressure_rise;
    }
  }
};

}  // namespace

std::vector<Zone> read_zones(const Problem& problem, engine::Warnings& warnings) {
  const config::Value tables = problem.root["zone"];
  for (const std::string& name : tables.names()) {
    if (!tables[name].is_table())
      tables[name].fail("belongs to a zone; put it under [zone.NAME], with a name of your own");
  }
  std::vector<Zone> zones;
  for (geometry::Body& body : geometry::read_bodies(
           tables, problem.grid, {"pressure_rise", "permeability", "inertial_loss", "axis"}, warnings))
    zones.push_back(read_zone(problem, std::move(body), warnings));
  return zones;
}

double speed_through_zones(const Problem& problem, double outlet_difference) {
  const auto [linear, quadratic, rise] = Resistance(problem);
  const bool resists = linear + quadratic > 0;
  const double head = (rise + (resists ? outlet_difference : 0)) / problem.density;
  const double free_speed = std::sqrt(2 * head);
  if (!resists || head == 0) return free_speed;
  return std::min(2 * head / (linear + std::sqrt(linear * linear + 4 * quadratic * head)), 3 * free_speed);
}

double pressure_across_zones(const Problem& problem, double speed) {
  const auto [linear, quadratic, rise] = Resistance(problem);
  return std::max(rise, problem.density * (linear + quadratic * speed) * speed);
}

double longest_step_for_zones(const Problem& problem, double speed) {
  const auto rate_of = [&](const Zone& zone) {
    // A stream that can pass beside a zone drives fluid through it with only its dynamic pressure.
    const double thickness = zone.body.shape->bounds().size()[zone.axis];
    const double share =
        blocking_length(problem, zone) > 0 ? 1 : 1 / std::sqrt(std::max(zone.quadratic * thickness, 1.0));
    return zone.linear + 2 * zone.quadratic * share * speed;
  };
  const Point slack = 1e-3 * problem.grid.spacing * Point{1, 1, 1};
  double fastest = 0;
  for (const Zone& zone : problem.zones) {
    const geometry::Bounds own = zone.body.shape->bounds();
    double sum = 0;
    for (const Zone& other : problem.zones)
      sum += other.body.shape->bounds().overlaps({own.low + slack, own.high - slack}) ? rate_of(other) : 0;
    fastest = std::max(fastest, sum);
  }
  return fastest > 0 ? 1 / fastest : geometry::endless;
}

}  // namespace slipstream::flow
