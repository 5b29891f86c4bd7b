#include "sim/models/flow/motion/moving_body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

namespace slipstream::flow {
namespace {

template <class Real>
Vector3<Real> vector_of(const Point& point) {
  return {static_cast<Real>(point[0]), static_cast<Real>(point[1]), static_cast<Real>(point[2])};
}

}  // namespace

int find_subgrid_of(const Mover& mover, const Problem& problem, const LatticeUnits& lattice) {
  constexpr double clearance =
      6;  // The kernels that join two levels read this many of the finer one's cells.
  if (problem.subgrids.size() == 1) return 0;
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  geometry::Bounds swept =
      mover.body.is_duct ? box : mover.movement.swept_bounds(lattice.clock.stamp(lattice.clock.steps).time);
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (problem.space().periodic[axis] &&
        (swept.low[axis] < box.low[axis] || swept.high[axis] > box.high[axis]))
      std::tie(swept.low[axis], swept.high[axis]) = std::pair(box.low[axis], box.high[axis]);
  }
  const int number = problem.finest_around(swept);
  const engine::Subgrid& subgrid = problem.subgrids[number];
  const auto padded = [&](double spacing) {
    const Point margin = clearance * spacing * Point{1, 1, 1};
    return geometry::Bounds{swept.low - margin, swept.high + margin};
  };
  const geometry::Bounds room = padded(subgrid.grid.spacing);
  const engine::Subgrid* met = problem.finest_around(room) != number ? &subgrid : nullptr;
  for (const int child : subgrid.children) {
    if (geometry::bounds_of(problem.subgrids[child].grid).overlaps(padded(subgrid.grid.spacing / 2)))
      met = &problem.subgrids[child];
  }
  if (met == nullptr) return number;
  // A little more than is needed, so that the rounded numbers in the message are enough.
  const geometry::Bounds needed = padded(1.05 * met->grid.spacing);
  const auto corner = [&](const Point& point) {
    return fmt::format("[{:.6g}]", fmt::join(point.begin(), point.begin() + problem.grid.dimensions, ", "));
  };
  mover.movement.key.fail(
      fmt::format("takes the body to the side of a box of level {}{}, and a moving body must stay within one "
                  "level; let the "
                  "box reach from {} to {}, or keep it clear of that region",
                  met->level, met->table ? fmt::format(" ({})", met->table->key()) : "", corner(needed.low),
                  corner(needed.high)));
}

MovingBody::MovingBody(const Mover& given, const Problem& problem, const LatticeUnits& lattice,
                       int subgrid_number, int first_pose_number)
    : mover(given),
      subgrid(subgrid_number),
      first_pose(first_pose_number),
      trajectory(std::make_shared<geometry::Trajectory>(given.movement, lattice.clock.time_step,
                                                        lattice.clock.steps)),
      problem_(problem),
      lattice_(lattice),
      centre_(given.movement.turned.middle()) {
  const geometry::Movement& movement = mover.movement;
  const geometry::Bounds box = geometry::bounds_of(problem.whole().grid);
  if (problem.grid.dimensions == 2) centre_[2] = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (!problem.whole().space().periodic[axis]) continue;
    period_[axis] = box.size()[axis];
    if (movement.turned.size()[axis] < period_[axis] - 0.01 * problem.grid.spacing) continue;
    if (movement.spins && std::abs(movement.axis[axis]) < 1 - 1e-9 && !mover.body.is_duct)
      movement.key.fail(
          fmt::format("turns the body into its own periodic image; make the box longer along {}",
                      engine::axis_names[axis]));
    reach_[axis] = (period_[axis] - problem.grid.spacing) / 2;
    // A body that crosses both faces is cut off at them.
    if (movement.turned.low[axis] <= box.low[axis] && movement.turned.high[axis] >= box.high[axis])
      centre_[axis] = box.middle()[axis];
  }
}

std::array<std::int64_t, 4> MovingBody::key_of(const geometry::Posture& posture, double cells) const {
  const double way = cells * problem_.grid.spacing;
  const Point shift = posture.shift - turns_of(posture.shift);
  return {std::llround(std::remainder(posture.angle, 2 * std::numbers::pi) * mover.movement.radius / way),
          std::llround(shift[0] / way), std::llround(shift[1] / way), std::llround(shift[2] / way)};
}

std::vector<std::pair<std::int64_t, geometry::Posture>> MovingBody::distinct_postures(double cells) const {
  const geometry::Movement& movement = mover.movement;
  const bool repeats = movement.displacement.empty() && !movement.signal;
  const std::int64_t stride = sampling_stride();
  std::vector<std::pair<std::int64_t, geometry::Posture>> postures;
  std::set<std::array<std::int64_t, 4>> seen;
  geometry::Posture last = trajectory->at(0, 0.5);
  // The last state needs the pose of the step after it.
  for (std::int64_t next = 0; next < trajectory->steps() + 1 + stride; next += stride) {
    const std::int64_t step = std::min(next, trajectory->steps() + 1);
    const geometry::Posture posture = trajectory->at(step, 0.5);
    const double way = length(posture.shift - last.shift);
    const double speed = length(posture.velocity) + std::abs(posture.rate) * movement.radius;
    if (way > (0.25 + 3 * lattice_speed::usual * static_cast<double>(stride)) * problem_.grid.spacing +
                  speed * trajectory->time_step() * static_cast<double>(stride))
      movement.key.fail(fmt::format("jumps by {:.2g} m at t = {:.4g} s; a body must move smoothly", way,
                                    lattice_.clock.stamp(step).time));
    require_stable(problem_.whole(), lattice_, movement.key, speed);
    if (seen.insert(key_of(posture, cells)).second) postures.emplace_back(step, posture);
    last = posture;
    if (repeats && (std::abs(posture.angle) > 2 * std::numbers::pi || posture.rate == 0)) break;
  }
  return postures;
}

double MovingBody::volume_in_box() const {
  geometry::Bounds room = geometry::bounds_of(problem_.whole().grid);
  for (int axis = 0; axis < 3; ++axis) {
    if (period_[axis] > 0)
      std::tie(room.low[axis], room.high[axis]) =
          std::pair(centre_[axis] - period_[axis] / 2, centre_[axis] + period_[axis] / 2);
  }
  return field().volume(room);
}

Point MovingBody::turns_of(const Point& shift) const {
  const Point from_middle = centre_ + shift - geometry::bounds_of(problem_.whole().grid).middle();
  Point turns{};
  for (int axis = 0; axis < 3; ++axis) {
    if (period_[axis] > 0) turns[axis] = period_[axis] * std::round(from_middle[axis] / period_[axis]);
  }
  return turns;
}

geometry::Motion MovingBody::motion_at(std::int64_t step) const {
  geometry::Motion motion = trajectory->motion(trajectory->at(step << level(), 0));
  motion.shift = motion.shift - turns_of(motion.shift);
  return motion;
}

double MovingBody::distance(const geometry::Motion& motion, const Point& point) const {
  Point arm = point - centre_ - motion.shift;
  for (int axis = 0; axis < 3; ++axis) {
    if (period_[axis] > 0)
      arm[axis] = std::clamp(std::remainder(arm[axis], period_[axis]), -reach_[axis], reach_[axis]);
  }
  return field()(motion.undone(centre_ + motion.shift + arm));
}

template <class Real>
Pose<Real> MovingBody::pose(std::int64_t step) const {
  const geometry::Movement& movement = mover.movement;
  const geometry::Posture posture = trajectory->at(step, 0.5);
  const geometry::Motion motion = trajectory->motion(posture);
  const engine::Grid& grid = problem_.grid;
  const engine::Grid& nodes = field().nodes();
  const auto stored = [&](const Point& on_grid) {
    return vector_of<Real>(problem_.layout.to_storage(on_grid));
  };
  const Point spin = posture.rate * movement.axis;
  Pose<Real> result;
  result.centre =
      stored(1 / grid.spacing * (centre_ + posture.shift - turns_of(posture.shift) - grid.centre({})));
  result.centre_node =
      vector_of<Real>(1 / nodes.spacing * (motion.undone(centre_ + posture.shift) - nodes.centre({})));
  result.velocity = stored(1 / lattice_.units.velocity *
                           (posture.velocity + geometry::cross(spin, centre_ - movement.centre)));
  for (int row = 0; row < 3; ++row) {
    result.to_nodes[row] = stored(geometry::DistanceView::nodes_a_cell * motion.columns[row]);
    result.spin[row] =
        stored(trajectory->time_step() * geometry::cross(geometry::unit(problem_.layout.axes[row]), spin));
  }
  return result;
}

template <class Real>
MovingShape<Real> MovingBody::shape(const std::int8_t* distances) const {
  const auto in_cells = [&](const Point& on_grid) {
    return 1 / problem_.grid.spacing * problem_.layout.to_storage(on_grid);
  };
  Point period = in_cells(period_);
  Point frequency{};
  for (int axis = 0; axis < 3; ++axis) {
    period[axis] = std::round(period[axis]);
    if (period[axis] > 0) frequency[axis] = 1 / period[axis];
  }
  MovingShape<Real> result{field().view(), vector_of<Real>(period), vector_of<Real>(frequency),
                           vector_of<Real>(in_cells(reach_)), first_pose};
  result.distances.values = distances;
  return result;
}

template Pose<float> MovingBody::pose(std::int64_t) const;
template Pose<double> MovingBody::pose(std::int64_t) const;
template MovingShape<float> MovingBody::shape(const std::int8_t*) const;
template MovingShape<double> MovingBody::shape(const std::int8_t*) const;

}  // namespace slipstream::flow
