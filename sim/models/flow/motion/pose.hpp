// Where the moving bodies are during a step, as a kernel sees them: in lattice units and on the storage axes.
#pragma once

#include "sim/geometry/motion/distance_view.hpp"
#include "sim/models/flow/walls/near_wall.hpp"

namespace slipstream::flow {

template <class Real>
using Matrix3 = std::array<Vector3<Real>, 3>;

template <class Real>
SLIPSTREAM_PORTABLE Vector3<Real> times(const Matrix3<Real>& rows, const Vector3<Real>& v) {
  return {rows[0].dot(v), rows[1].dot(v), rows[2].dot(v)};
}

/// A body half-way through a step. An *arm* is the way from the pose's centre to a point.
template <class Real>
struct Pose {
  Vector3<Real> centre;    ///< A cell's centre lies at its index.
  Matrix3<Real> to_nodes;  ///< With the next member, it turns an arm into a place in the distance field.
  Vector3<Real> centre_node;
  Matrix3<Real> spin;  ///< With the next member, it turns an arm into the body's velocity there.
  Vector3<Real> velocity;

  SLIPSTREAM_PORTABLE Vector3<Real> velocity_at(const Vector3<Real>& arm) const {
    return velocity + times(spin, arm);
  }
};

/// What stays the same about a moving body.
template <class Real>
struct MovingShape {
  geometry::DistanceView distances;
  /// Along a periodic axis, these are the box's length and its reciprocal. Along any other they are 0.
  Vector3<Real> period;
  Vector3<Real> frequency;
  Vector3<Real> reach;  ///< An arm is cut to this, where the body runs all the way along a periodic axis.
  int first_pose = 0;   ///< Its poses follow each other, from the start of a step of level 0 to its end.

  /// Returns the arm to the nearest periodic image of a point.
  SLIPSTREAM_PORTABLE Vector3<Real> wrap(const Vector3<Real>& arm) const {
    return {arm.x - period.x * std::rint(arm.x * frequency.x),
            arm.y - period.y * std::rint(arm.y * frequency.y),
            arm.z - period.z * std::rint(arm.z * frequency.z)};
  }

  template <int Dimensions>
  SLIPSTREAM_PORTABLE Real distance(const Pose<Real>& pose, const Vector3<Real>& arm) const {
    const auto cut = [](Real way, Real most) { return gpu::greater(-most, gpu::lesser(way, most)); };
    const Vector3<Real> node =
        pose.centre_node +
        times(pose.to_nodes, {cut(arm.x, reach.x), cut(arm.y, reach.y), cut(arm.z, reach.z)});
    return distances.at<Dimensions>(node.x, node.y, node.z);
  }
};

/// The bodies that move in one subgrid, during one of its steps.
template <int Dimensions, class Real>
struct Movers {
  /// A cell that is further from a body than this has no link to it. The distances are not exact.
  static constexpr double near_distance = 1.8;

  const MovingShape<Real>* shapes = nullptr;
  const Pose<Real>* poses = nullptr;  ///< Those of the next step follow each of them.
  int count = 0;

  SLIPSTREAM_PORTABLE Movers next_step() const { return {shapes, poses + 1, count}; }
  SLIPSTREAM_PORTABLE const Pose<Real>& pose(int body) const { return poses[shapes[body].first_pose]; }

  SLIPSTREAM_PORTABLE Vector3<Real> arm(int body, const Index& cell) const {
    const Vector3<Real> place{static_cast<Real>(cell[0]), static_cast<Real>(cell[1]),
                              static_cast<Real>(cell[2])};
    return shapes[body].wrap(place - pose(body).centre);
  }
  SLIPSTREAM_PORTABLE Real distance(int body, const Vector3<Real>& arm) const {
    return shapes[body].template distance<Dimensions>(pose(body), arm);
  }

  struct Nearest {
    int body = 0;
    Real distance = 3;

    SLIPSTREAM_PORTABLE bool covers() const { return distance <= 0; }
  };

  SLIPSTREAM_PORTABLE Nearest nearest(const Index& cell) const {
    Nearest found;
    for (int body = 0; body < count; ++body) {
      if (const Real away = distance(body, arm(body, cell)); away < found.distance) found = {body, away};
    }
    return found;
  }
};

}  // namespace slipstream::flow
