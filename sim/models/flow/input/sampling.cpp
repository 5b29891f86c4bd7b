#include "sim/models/flow/input/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/grid/face_cells.hpp"

namespace slipstream::flow {

using gpu::Index;

Samples::Samples(const Problem& problem, const gpu::Box& box) : grid(problem.grid) {
  constexpr double max_samples = 1 << 21;
  const double axes =
      std::max(1, (box.extent(0) > 1 ? 1 : 0) + (box.extent(1) > 1 ? 1 : 0) + (box.extent(2) > 1 ? 1 : 0));
  // An odd stride avoids always sampling the same phase of a wave whose length is a power of two.
  stride =
      static_cast<int>(std::ceil(std::pow(static_cast<double>(box.cells()) / max_samples, 1 / axes))) | 1;
  grid.spacing *= stride;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.cells[axis] = gpu::ceil_div(box.extent(axis), stride);
    grid.origin[axis] += (box.low[axis] + 0.5 - 0.5 * stride) * problem.grid.spacing;
  }
  solid = geometry::sample_solid(problem.bodies, problem.space(), grid);
}

int for_each_sample(const Problem& problem, const gpu::Box& box,
                    const std::function<void(const Index&)>& visit) {
  const Samples samples(problem, box);
  const int stride = samples.stride;
  gpu::for_each_cell(samples.grid.box(), [&](const Index& sample) {
    if (!samples.is_solid(sample))
      visit({box.low[0] + sample[0] * stride, box.low[1] + sample[1] * stride,
             box.low[2] + sample[2] * stride});
  });
  return stride;
}

int for_each_sample(const Problem& problem, const Boundary& boundary,
                    const std::function<void(const Index&)>& visit) {
  const engine::Grid& grid = problem.grid;
  return for_each_sample(problem, engine::face_cells(grid.cells, grid.box(), boundary.face),
                         [&](const Index& cell) {
                           if (&problem.boundary_at(boundary.face, grid.centre(cell)) == &boundary)
                             visit(cell);
                         });
}

double sample_area(const Problem& problem, const Boundary& boundary) {
  double samples = 0;
  const int stride = for_each_sample(problem, boundary, [&](const Index&) { ++samples; });
  return samples * std::pow(stride * problem.grid.spacing, problem.grid.dimensions - 1);
}

std::vector<double> sample_signal(const Boundary& boundary, double end) {
  return boundary.signal ? config::sample_in_time(*boundary.signal, end)
                         : std::vector(config::time_samples, 1.0);
}

double peak_signal(const Boundary& boundary, double end) {
  const auto [min, max] = std::ranges::minmax(sample_signal(boundary, end));
  return std::max({1.0, max, -min});
}

}  // namespace slipstream::flow
