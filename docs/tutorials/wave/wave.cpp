// Sound from a point source: d2p/dt2 = c^2 laplacian(p) + s(t) delta(x), eighth order in space and second in
// time.
#include <cmath>
#include <slipstream/model.hpp>

using slipstream::Array;
using slipstream::Cell;

struct Step {
  Array<float> p;
  Array<float> speed;
  slipstream::Index source;
  slipstream::Signal signal;
  float step_over_spacing;
  double source_factor;

  SLIPSTREAM_HOST_DEVICE void operator()(const Cell& cell) const {
    constexpr float weights[] = {-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
    const float now = cell.in(p);
    const float before = cell.out(p);  // A swapped array's other copy still holds the step before.
    const float courant = step_over_spacing * cell.in(speed);
    float sum = 3 * weights[0] * now;
    for (int k = 1; k <= 4; ++k) {
      sum += weights[k] * (cell.in(p, k, 0, 0) + cell.in(p, -k, 0, 0) + cell.in(p, 0, k, 0) +
                           cell.in(p, 0, -k, 0) + cell.in(p, 0, 0, k) + cell.in(p, 0, 0, -k));
    }
    float next = 2 * now - before + courant * courant * sum;
    if (cell.index() == source) next += static_cast<float>(source_factor * cell.value(signal));
    cell.out(p) = next;
  }
};

void describe(slipstream::Model& model) {
  const auto p = model.array<float>("pressure", "Pa");
  const auto speed = model.array<float>("speed", "m/s", slipstream::Storage::constant);
  model.halo(4);

  const double dx = model.spacing();
  const double largest_eigenvalue = 6.5016 * model.dimensions();  // Of the stencil.
  const double dt = model.time_step(2 * dx / (model.largest(speed) * std::sqrt(largest_eigenvalue)));
  const double cell_volume = std::pow(dx, model.dimensions());
  model.stage({p}, Step{p, speed, model.cell("source"), model.signal("signal"), static_cast<float>(dt / dx),
                        dt * dt / cell_volume});
}

int main(int count, char** arguments) {
  return slipstream::run(count, arguments, "wave", describe);
}
