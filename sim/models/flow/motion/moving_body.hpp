// A body that really moves through the grid, as the host knows it.
#pragma once

#include "sim/geometry/motion/distance_field.hpp"
#include "sim/geometry/motion/trajectory.hpp"
#include "sim/models/flow/input/lattice_units.hpp"
#include "sim/models/flow/motion/pose.hpp"

namespace slipstream::flow {

/// Returns the subgrid in which a body moves. Throws InputError if it would come near another level.
int find_subgrid_of(const Mover& mover, const Problem& problem, const LatticeUnits& lattice);

class MovingBody {
 public:
  /// `problem` and `lattice` are those of its subgrid. The first three must outlive this object.
  MovingBody(const Mover& given, const Problem& problem, const LatticeUnits& lattice, int subgrid_number,
             int first_pose_number);

  /// Does the set-up whose cost grows with the grid. Throws InputError.
  void sample_surface() { field_.emplace(mover.body, problem_.grid); }
  const geometry::DistanceField& field() const { return field_.value(); }
  /// Returns the volume within the body and the box at the start, in cells.
  double volume_in_box() const;
  const Problem& problem() const { return problem_; }
  const LatticeUnits& lattice() const { return lattice_; }
  int level() const { return problem_.subgrid().level; }

  /// Returns the postures of the run that differ from each other by about `cells`, with their steps. Throws
  /// InputError if the body moves too fast for the step.
  std::vector<std::pair<std::int64_t, geometry::Posture>> distinct_postures(double cells) const;
  /// Returns the stride at which the steps must be sampled to see all postures.
  std::int64_t sampling_stride() const { return std::max<std::int64_t>(4, trajectory->steps() / 4'000'000); }
  /// Returns the same numbers for postures that differ by less than about `cells`.
  std::array<std::int64_t, 4> key_of(const geometry::Posture& posture, double cells) const;
  /// Returns what puts the body where it is at a step of level 0, and across any periodic faces into the box.
  geometry::Motion motion_at(std::int64_t step) const;
  /// Returns the distance in cells from the body to a point, where the body has made a motion.
  double distance(const geometry::Motion& motion, const Point& point) const;

  /// The pose's centre, before the displacement.
  const Point& centre() const { return centre_; }
  template <class Real>
  Pose<Real> pose(std::int64_t step) const;
  /// `distances` is a copy of the field's values on a device.
  template <class Real>
  MovingShape<Real> shape(const std::int8_t* distances) const;

  const Mover& mover;
  const int subgrid;
  const int first_pose;
  const std::shared_ptr<const geometry::Trajectory> trajectory;

 private:
  /// Returns the whole periods by which a displaced body has left the box.
  Point turns_of(const Point& shift) const;

  const Problem& problem_;
  const LatticeUnits& lattice_;
  Point centre_;
  Point period_{};  ///< In metres. It is 0 along an axis that is not periodic.
  Point reach_{geometry::endless, geometry::endless, geometry::endless};
  std::optional<geometry::DistanceField> field_;
};

}  // namespace slipstream::flow
