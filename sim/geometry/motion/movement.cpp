#include "sim/geometry/motion/movement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "sim/geometry/placement.hpp"
#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {
namespace {

Point across_axis(const Movement& movement, const Point& point) {
  const Point arm = point - movement.centre;
  return arm - dot(arm, movement.axis) * movement.axis;
}

/// The middle of the bounding box is not on the axis of a rotor with three blades.
void warn_of_guessed_centre(const Body& body, const io::Mesh& mesh, const Movement& movement,
                            const Grid& grid, engine::Warnings& warnings) {
  Point sum{};
  double area = 0;
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const std::array<Point, 3> corners = corners_of(mesh, triangle);
    area += length(normal_of(corners));
    sum = sum + length(normal_of(corners)) * centroid_of(corners);
  }
  const Point centroid = 1 / area * sum;
  if (length(across_axis(movement, centroid)) < 0.25 * grid.spacing) return;
  const auto text = [&](const Point& point) {
    return fmt::format("({:.4g})", fmt::join(point.begin(), point.begin() + grid.dimensions, ", "));
  };
  warnings.push_back(body.table["spin"].message(
      fmt::format("has no center, so the body turns about the middle of its bounding box, {}. Its surface is "
                  "centred on {}; give spin.center a point on its axis",
                  text(movement.centre), text(centroid))));
}

void read_spin(const Body& body, const Grid& grid, Movement& movement) {
  const config::Value spin = body.table["spin"];
  if (!spin.is_table()) spin.fail("must be a table, such as { rpm = 200 }");
  spin.allow({"rpm", "axis", "center", "signal", "surface_only"});
  movement.spins = true;
  movement.rate = spin["rpm"].number() * std::numbers::pi / 30;
  if (spin["signal"].exists()) movement.signal.emplace(spin["signal"], config::Expression::time);
  movement.is_surface_only = spin["surface_only"].exists() && spin["surface_only"].flag();
  // A resumed run must not change it.
  if (movement.is_surface_only) spin["surface_only"].note_reading("true");
  if (spin["axis"].exists()) {
    movement.axis = read_axis_of_turn(spin["axis"], grid);
  } else if (grid.dimensions == 3) {
    movement.axis = body.axis;
  }
  if (spin["center"].exists()) movement.centre = engine::read_point(spin["center"], grid);
}

void measure_turn(const Body& body, const io::Mesh& mesh, Movement& movement) {
  double low = endless;
  double high = -endless;
  for (const Point& point : mesh.points) {
    movement.radius = std::max(movement.radius, length(across_axis(movement, point)));
    low = std::min(low, dot(point - movement.centre, movement.axis));
    high = std::max(high, dot(point - movement.centre, movement.axis));
  }
  movement.turned = movement.is_surface_only
                        ? body.shape->bounds()
                        : make_cylinder(movement.centre + (low + high) / 2 * movement.axis, movement.axis,
                                        movement.radius, high - low)
                              ->bounds();
}

}  // namespace

bool Movement::spins_like(const Movement& other) const {
  const auto text = [](const Movement& one) {
    return one.signal ? one.signal->source().number_or_text() : 1.0;
  };
  const double tolerance = 1e-6 * std::abs(rate);
  return spins && other.spins && length(rate * axis - other.rate * other.axis) <= tolerance &&
         length(spin_velocity(other.centre)) <= tolerance * radius && text(*this) == text(other) &&
         displacement.empty() && other.displacement.empty();
}

double Movement::top_speed(double end) const {
  double factor = 1;
  if (signal) {
    const auto [min, max] = std::ranges::minmax(config::sample_in_time(*signal, end));
    factor = std::max({factor, max, -min});
  }
  const double interval = end > 0 ? 1e-7 * end : 1e-9;
  std::vector<double> squares(config::time_samples);
  for (const config::Expression& component : displacement) {
    config::Evaluator place(component, 0);
    for (int sample = 0; sample < config::time_samples; ++sample) {
      // The samples avoid round times, at which a jump would give a speed without any limit.
      const double time = end * (sample + jitter_direction[0]) / config::time_samples;
      squares[sample] += std::pow((place.at_time(time + interval) - place.at_time(time)) / interval, 2);
    }
  }
  return factor * std::abs(rate) * radius + std::sqrt(std::ranges::max(squares));
}

Bounds Movement::swept_bounds(double end) const {
  Bounds bounds = turned;
  for (std::size_t along = 0; along < displacement.size(); ++along) {
    const auto [min, max] = std::ranges::minmax(config::sample_in_time(displacement[along], end));
    bounds.low[along] += min;
    bounds.high[along] += max;
  }
  return bounds;
}

std::optional<Movement> read_movement(const Body& body, const Grid& grid, engine::Warnings& warnings) {
  const config::Value spin = body.table["spin"];
  const config::Value displacement = body.table["displacement"];
  if (!spin.exists() && !displacement.exists()) return std::nullopt;
  Movement movement{.key = displacement.exists() ? displacement : spin,
                    .centre = body.middle,
                    .turned = body.shape->bounds()};
  if (body.image) movement.key.fail("cannot move a voxel image; remove it, or use a mesh");
  if (grid.dimensions == 2) movement.centre[2] = 0;
  if (spin.exists()) {
    read_spin(body, grid, movement);
    const io::Mesh mesh = body.shape->surface();
    measure_turn(body, mesh, movement);
    if (!spin["center"].exists() && body.triangles > 0)
      warn_of_guessed_centre(body, mesh, movement, grid, warnings);
  }
  if (!displacement.exists()) return movement;
  if (movement.is_surface_only)
    spin["surface_only"].fail(
        "keeps the body in its place, and displacement moves it; remove one of the two");
  for (const config::Value& component : displacement.entries(grid.dimensions))
    movement.displacement.emplace_back(component, config::Expression::time);
  return movement;
}

}  // namespace slipstream::geometry
