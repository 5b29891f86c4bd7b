#include "sim/models/flow/input/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace slipstream::flow {

using gpu::Index;

void for_each_sample(const Problem& problem, const gpu::Box& box,
                     const std::function<void(const Index&)>& visit) {
  constexpr double max_samples = 1 << 21;
  const double axes =
      std::max(1, (box.extent(0) > 1 ? 1 : 0) + (box.extent(1) > 1 ? 1 : 0) + (box.extent(2) > 1 ? 1 : 0));
  // An odd stride avoids always sampling the same phase of a wave whose length is a power of two.
  const int stride =
      static_cast<int>(std::ceil(std::pow(static_cast<double>(box.cells()) / max_samples, 1 / axes))) | 1;
  engine::Grid samples = problem.grid;
  samples.spacing *= stride;
  for (int axis = 0; axis < samples.dimensions; ++axis) {
    samples.cells[axis] = gpu::ceil_div(box.extent(axis), stride);
    samples.origin[axis] += (box.low[axis] + 0.5 - 0.5 * stride) * problem.grid.spacing;
  }
  const std::vector<std::uint8_t> solid = geometry::sample_solid(problem.bodies, problem.space(), samples);
  gpu::for_each_cell(samples.box(), [&](const Index& sample) {
    if (!solid.empty() && solid[samples.number(sample)] != 0) return;
    visit(
        {box.low[0] + sample[0] * stride, box.low[1] + sample[1] * stride, box.low[2] + sample[2] * stride});
  });
}

std::vector<double> sample_signal(const Boundary& boundary, double end) {
  return boundary.signal ? config::sample_in_time(*boundary.signal, end)
                         : std::vector(config::time_samples, 1.0);
}

}  // namespace slipstream::flow
