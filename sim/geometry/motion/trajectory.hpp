// Where a moving body is at each step. That depends only on the step's number, so a run can resume anywhere.
#pragma once

#include <mutex>

#include "sim/geometry/motion/movement.hpp"
#include "sim/geometry/shapes/wrappers.hpp"

namespace slipstream::geometry {

/// In SI units.
struct Posture {
  double angle = 0;
  double rate = 0;
  Point shift{};
  Point velocity{};
};

/// Threads may share it.
class Trajectory {
 public:
  /// `movement` must outlive this object. The run makes `steps` steps of `time_step`.
  Trajectory(const Movement& movement, double time_step, std::int64_t steps);

  const Movement& movement() const { return movement_; }
  std::int64_t steps() const { return steps_; }
  double time_step() const { return time_step_; }
  /// Returns the posture after a `fraction` of a step, with that step's mean velocities. Throws InputError.
  Posture at(std::int64_t step, double fraction) const;
  /// Returns what takes the body from its given place to a posture.
  Motion motion(const Posture& posture) const {
    return turn_about(movement_.centre, movement_.axis, posture.angle, posture.shift);
  }

 private:
  static constexpr std::int64_t steps_a_knot = 32;

  double evaluate(config::Evaluator& expression, double step) const;
  /// Sums the signal over the steps before `step`.
  double integrate_signal(std::int64_t step) const;

  const Movement& movement_;
  double time_step_;
  std::int64_t steps_;
  mutable std::mutex mutex_;  ///< It guards the members below.
  mutable std::optional<config::Evaluator> signal_;
  mutable std::vector<config::Evaluator> displacement_;
  mutable std::vector<double> knots_{0};  ///< The signal's sum at each multiple of `steps_a_knot`.
};

}  // namespace slipstream::geometry
