#include "sim/geometry/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

namespace slipstream::geometry {
namespace {

/// Returns false if the copies lie in a row instead.
bool repeat_in_ring(Body& body, const config::Value& ring, int count, const Grid& grid) {
  if (ring["step"].exists() ||
      (!ring["center"].exists() && !ring["axis"].exists() && !ring["angle"].exists()))
    return false;
  const Point centre = engine::read_point(ring["center"], grid);
  body.axis = ring["axis"].exists() ? read_axis_of_turn(ring["axis"], grid) : unit(2);
  if (ring["angle"].exists()) require_plain_degrees(ring["angle"]);
  const double degrees = ring["angle"].exists() ? ring["angle"].number() : 360.0 / count;
  if (degrees == 0) ring["angle"].fail("must not be zero; it is the turn from one copy to the next");
  body.shape = make_ring(body.shape, count, centre, body.axis, degrees * std::numbers::pi / 180);
  body.middle = centre + dot(body.middle - centre, body.axis) * body.axis;
  return true;
}

void repeat_in_row(Body& body, const config::Value& row, int count, const Grid& grid) {
  row.allow({"count", "step"});
  const Point step = engine::read_point(row["step"], grid);
  if (length(step) == 0) row["step"].fail("must not be zero; it is the shift from one copy to the next");
  if (count == 1) return;
  body.shape = make_row(body.shape, count, step);
  body.middle = body.middle + 0.5 * (count - 1) * step;
}

}  // namespace

Point read_direction(const config::Value& value, const Grid& grid) {
  const Point direction = engine::read_point(value, value.entries().size() == 3 ? Grid{} : grid);
  if (length(direction) == 0) value.fail("has no direction; give one such as [0, 0, 1]");
  return 1 / length(direction) * direction;
}

Point read_axis_of_turn(const config::Value& value, const Grid& grid) {
  const Point axis = read_direction(value, grid);
  if (grid.dimensions == 2 && (axis[0] != 0 || axis[1] != 0))
    value.fail("would turn the body out of the plane of this 2D case; leave it out");
  return axis;
}

void require_plain_degrees(const config::Value& angle) {
  if (config::Expression(angle, config::Expression::nothing).uses_unit("degree") && angle.number() != 0 &&
      std::get<std::string>(angle.number_or_text()).find('/') == std::string::npos)
    angle.fail("is in degrees already, and \"degree\" would turn it into radians; leave that unit out");
}

Motion read_motion(const config::Value& table, const Grid& grid, const Point& middle) {
  const std::vector<double> zeros(grid.dimensions);
  const config::Value pivot = table["pivot"].or_default(zeros);
  Motion motion;
  if (pivot.is_text()) {
    pivot.choice({"center"});
    motion.pivot = middle;
  } else {
    motion.pivot = engine::read_point(pivot, grid);
  }
  motion.shift = engine::read_point(table["translate"].or_default(zeros), grid);
  const config::Value angles = table["rotate"].or_default(std::vector<double>(3));
  if (angles.entries().size() != 3)
    angles.fail("must have 3 entries, also in 2D: the degrees about x, y and z");
  for (const config::Value& angle : angles.entries()) require_plain_degrees(angle);
  const Point radians = std::numbers::pi / 180 * engine::read_point(angles, Grid{});
  for (int axis = 0; axis < 3; ++axis) {
    for (Point& column : motion.columns) column = turn_vector(column, unit(axis), radians[axis]);
  }
  return motion;
}

std::optional<Motion> read_shape_motion(const config::Value& table, const Grid& grid, const Point& middle,
                                        engine::Warnings& warnings) {
  const bool has_pivot = table["pivot"].exists();
  if (!has_pivot && !table["rotate"].exists() && !table["translate"].exists()) return std::nullopt;
  const Motion motion = read_motion(table, grid, middle);
  if (grid.dimensions == 2 && std::abs(motion.columns[2][2]) < 1 - 1e-12)
    table["rotate"].fail(
        "turns the shape out of the plane of this 2D case; give only the third angle, about z");
  if (const Point turned = motion(middle) - motion.shift;
      !has_pivot && length(turned - middle) > grid.spacing) {
    warnings.push_back(table["rotate"].message(fmt::format(
        R"(turns the shape about the origin, which moves its centre to ({:.4g}); add pivot = "center" to turn it in place)",
        fmt::join(turned.begin(), turned.begin() + grid.dimensions, ", "))));
  }
  return motion;
}

void repeat(Body& body, const Grid& grid) {
  constexpr std::int64_t max_copies = 10'000;
  const config::Value rows = body.table["repeat"];
  if (!rows.exists()) return;
  std::int64_t copies = 1;
  for (const config::Value& row : rows.is_list() ? rows.entries() : std::vector{rows}) {
    if (!row.is_table())
      row.fail("must be a row, { count = ..., step = ... }, or a ring, { count = ..., center = ... }");
    row.allow({"count", "step", "center", "axis", "angle"});
    const auto count = static_cast<int>(row["count"].integer(1, max_copies));
    if ((copies *= count) > max_copies) rows.fail(fmt::format("makes more than {} copies", max_copies));
    if (!repeat_in_ring(body, row, count, grid)) repeat_in_row(body, row, count, grid);
    body.triangles *= count;
    body.is_ball = body.is_ball && count == 1;
  }
}

}  // namespace slipstream::geometry
