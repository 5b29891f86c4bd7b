#include "sim/geometry/motion/trajectory.hpp"

#include "config/error.hpp"

namespace slipstream::geometry {

Trajectory::Trajectory(const Movement& movement, double time_step, std::int64_t steps)
    : movement_(movement), time_step_(time_step), steps_(steps) {
  if (movement.signal) signal_.emplace(*movement.signal, 0);
  for (const config::Expression& component : movement.displacement) displacement_.emplace_back(component, 0);
}

double Trajectory::evaluate(config::Evaluator& expression, double step) const {
  try {
    return expression.at_time(step * time_step_);
  } catch (const config::InputError&) {
    // The last state looks into the steps beyond the end, where an expression need not exist.
    if (step < static_cast<double>(steps_)) throw;
    return expression.at_time((static_cast<double>(steps_) - 1e-3) * time_step_);
  }
}

double Trajectory::integrate_signal(std::int64_t step) const {
  const auto from_knot = [&](std::int64_t knot, std::int64_t end) {
    double sum = 0;
    for (std::int64_t next = knot * steps_a_knot; next < end; ++next)
      sum += evaluate(*signal_, static_cast<double>(next) + 0.5);
    return knots_[knot] + sum;
  };
  for (auto count = std::ssize(knots_); count <= step / steps_a_knot; ++count)
    knots_.push_back(from_knot(count - 1, count * steps_a_knot));
  return from_knot(step / steps_a_knot, step);
}

Posture Trajectory::at(std::int64_t step, double fraction) const {
  const std::lock_guard lock(mutex_);
  const auto start = static_cast<double>(step);
  const double factor = signal_ ? evaluate(*signal_, start + 0.5) : 1;
  const double before = signal_ ? integrate_signal(step) : start;
  Posture posture{movement_.rate * time_step_ * (before + fraction * factor), movement_.rate * factor};
  for (std::size_t axis = 0; axis < displacement_.size(); ++axis) {
    const double from = evaluate(displacement_[axis], start);
    const double way = evaluate(displacement_[axis], start + 1) - from;
    posture.shift[axis] = from + fraction * way;
    posture.velocity[axis] = way / time_step_;
  }
  return posture;
}

}  // namespace slipstream::geometry
