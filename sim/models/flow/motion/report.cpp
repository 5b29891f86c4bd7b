#include "sim/models/flow/motion/report.hpp"

#include <fmt/format.h>

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/flow/input/frontal_area.hpp"

namespace slipstream::flow {
namespace {

/// Returns a body where it is at a step, with its images across periodic faces.
std::vector<io::Solid> solids_at(const MovingBody& body, const io::Solid& at_rest, std::int64_t step) {
  const geometry::Bounds box = geometry::bounds_of(body.problem().whole().grid);
  const geometry::Bounds& turned = body.mover.movement.turned;
  std::vector motions{body.motion_at(step)};
  for (int axis = 0; axis < 3; ++axis) {
    if (!body.problem().whole().space().periodic[axis] || turned.size()[axis] >= box.size()[axis]) continue;
    for (geometry::Motion image : std::vector(motions)) {
      const bool is_below = turned.low[axis] + image.shift[axis] < box.low[axis];
      if (!is_below && turned.high[axis] + image.shift[axis] <= box.high[axis]) continue;
      image.shift[axis] += is_below ? box.size()[axis] : -box.size()[axis];
      motions.push_back(image);
    }
  }
  std::vector<io::Solid> solids;
  for (const geometry::Motion& motion : motions) {
    io::Solid& solid = solids.emplace_back(at_rest);
    solid.extent = {turned.low + motion.shift, turned.high + motion.shift};
    solid.cross = [motion, cross = at_rest.cross](const Point& from, const Point& along,
                                                  std::vector<io::Solid::Crossing>& found) {
      cross(motion.undone(from), motion.turned_back(along), found);
      for (io::Solid::Crossing& crossing : found) crossing.normal = motion.turned(crossing.normal);
    };
  }
  return solids;
}

bool touches_fluid(const MovingBody& body, const geometry::Voxels& voxels) {
  const geometry::Bounds box = geometry::bounds_of(body.problem().whole().grid);
  const std::array<bool, 3> periodic = body.problem().whole().space().periodic;
  const std::vector<Point> points = body.field().surface_points(2000);
  for (const auto& [step, posture] : body.distinct_postures(4)) {
    const geometry::Motion motion = body.trajectory->motion(posture);
    for (Point point : points) {
      point = motion(point);
      for (int axis = 0; axis < 3; ++axis) {
        if (periodic[axis])
          point[axis] =
              box.middle()[axis] + std::remainder(point[axis] - box.middle()[axis], box.size()[axis]);
      }
      if (box.overlaps({point, point}) && voxels.is_fluid(point)) return true;
    }
  }
  return false;
}

/// Whether a path's velocity jumps by much of its peak, at the start or later.
bool has_jerk(const config::Expression& path, double end) {
  const std::vector<double> places = config::sample_in_time(path, end);
  std::vector<double> speeds(3);  // The body rests before the run.
  for (std::size_t at = 1; at < places.size(); ++at) speeds.push_back(places[at] - places[at - 1]);
  const auto [min, max] = std::ranges::minmax(speeds);
  const auto change = [&](std::size_t from, std::size_t to) { return std::abs(speeds[to] - speeds[from]); };
  // A jump between two samples is spread over two intervals, and stands out from the changes beside it.
  for (std::size_t at = 1; at + 3 < speeds.size(); ++at) {
    if (change(at, at + 2) >
        std::max({0.3 * max, -0.3 * min, 10 * change(at - 1, at), 10 * change(at + 2, at + 3)}))
      return true;
  }
  return false;
}

/// The lattice's sound is slow, so a jerk of a body that fills much of the box makes a large wave.
void warn_of_ringing(const Mover& mover, const engine::Grid& grid, double end, engine::Warnings& warnings) {
  const Point box = geometry::bounds_of(grid).size();
  const Point size = mover.movement.turned.size();
  for (int axis = 0; axis < std::ssize(mover.movement.displacement) && !mover.body.is_duct; ++axis) {
    double blocked = 1;
    for (int across = 0; across < grid.dimensions; ++across)
      blocked *= across == axis ? 1 : std::min(size[across] / box[across], 1.0);
    if (blocked < 0.25 || !has_jerk(mover.movement.displacement[axis], end)) continue;
    return warnings.push_back(mover.movement.key.message(
        fmt::format("starts or stops suddenly, and the body spans {:.0f}% of the box's cross-section, so the "
                    "pressure and the force will ring; let its speed change smoothly",
                    100 * blocked)));
  }
}

void judge_mover(const MovingBody& body, const geometry::Voxels& voxels,
                 const engine::SetupReport::Body& entry, engine::Warnings& warnings) {
  constexpr double enough_cells = 8;
  const geometry::Body& given = body.mover.body;
  const engine::Grid& grid = body.problem().grid;
  // A plate is judged by its width, and not by its thickness.
  const auto [x, y, z] = given.size;
  const double across =
      (grid.dimensions == 2 ? std::max(x, y) : std::clamp(z, std::min(x, y), std::max(x, y))) / grid.spacing;
  if (!touches_fluid(body, voxels)) geometry::refuse_misplaced(given, grid, "never touches the fluid");
  if (body.field().has_thin_rods())
    warnings.push_back(given.table.message(
        fmt::format("has rods or other parts that are too fine for the grid, so they are made {:.2g} m thick "
                    "and their load is too high; use a smaller spacing",
                    geometry::DistanceField::rod_thickness * grid.spacing)));
  else if (body.field().has_thin_parts() && entry.cells_across < 0.5 * geometry::DistanceField::min_thickness)
    warnings.push_back(
        given.table.message(fmt::format("is thinner than a moving body can be, so it is made {:.2g} m thick",
                                        geometry::DistanceField::min_thickness * grid.spacing)));
  if (across < enough_cells - 1e-3)
    warnings.push_back(given.table.message(fmt::format(
        "is only {:.2g} cells across, so the force on it is rough and noisy; a spacing of {:.3g} gives it 20",
        across, across * grid.spacing / 20)));
}

}  // namespace

engine::SetupReport report_on_movers(const Flow& flow, engine::Detail detail, engine::Warnings& warnings) {
  engine::SetupReport report;
  const engine::Clock& clock = flow.lattice.clock;
  for (const MovingBody& body : flow.moving) {
    const geometry::Body& given = body.mover.body;
    const geometry::Movement& movement = body.mover.movement;
    const bool is_sampled = detail == engine::Detail::full;
    engine::SetupReport::Body& entry = report.bodies.emplace_back(
        geometry::describe(given, body.problem().grid, is_sampled ? std::llround(body.volume_in_box()) : 0));
    entry.solid.is_opaque = true;
    entry.solid.at = [&body, at_rest = entry.solid](std::int64_t step) {
      return solids_at(body, at_rest, step);
    };
    const geometry::Bounds swept = movement.swept_bounds(clock.stamp(clock.steps).time);
    entry.solid.extent = {swept.low, swept.high};
    entry.place_at = [&body, &movement](std::int64_t step) {
      return engine::SetupReport::Place{movement.centre, movement.axis,
                                        body.trajectory->at(step << body.level(), 0).angle,
                                        body.motion_at(step).shift};
    };
    if (!given.is_duct) entry.front = [&flow, &given] { return measure_front(flow.problem, given); };
    warn_of_ringing(body.mover, flow.problem.grid, clock.stamp(clock.steps).time, warnings);
    if (is_sampled) judge_mover(body, flow.domain_of(body.subgrid)->around.voxels, entry, warnings);
  }
  return report;
}

void warn_of_spinning_surfaces(const Flow& flow, engine::Warnings& warnings) {
  for (std::size_t body = 0; body < flow.problem.bodies.size(); ++body) {
    if (!flow.problem.spins[body]) continue;
    const geometry::Movement& movement = flow.problem.spins[body]->movement;
    const Domain& domain = *flow.domain_of(flow.problem.finest_around(movement.turned));
    if (std::ranges::any_of(domain.around.problem.subgrid().children, [&](int child) {
          return geometry::bounds_of(flow.problem.subgrids[child].grid).overlaps(movement.turned);
        }))
      warnings.push_back(
          movement.key.message("belongs to a body that crosses the side of a refined box, so its torque may "
                               "be off by a few percent; "
                               "let the box hold all of it"));
    double across = 0;
    double all = 0;
    for (const geometry::WallCell& wall : domain.around.cuts.cells) {
      domain.around.cuts.for_each_cut(wall, [&](int direction, const geometry::Cut& cut) {
        if (std::cmp_not_equal(domain.around.body_of(cut), body)) return;
        const Index& step = domain.around.cuts.directions[direction];
        const Point u = domain.around.spin_velocity(wall.cell, step, cut, cut.fraction * to_point(step));
        across += std::abs(dot(u, to_point(cut.normal)));
        all += length(u);
      });
    }
    if (across > 0.1 * all)
      warnings.push_back(movement.key["surface_only"].message(
          fmt::format("suits a body that is round about its axis, but {:.0f}% of this surface's speed is "
                      "across it, so it "
                      "blows and sucks; check axis and center, or leave it out to let the body really turn",
                      100 * across / all)));
  }
}

}  // namespace slipstream::flow
