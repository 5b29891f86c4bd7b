// One partition's heat kernels.
#pragma once

#include "sim/models/heat/domain.hpp"

namespace slipstream::heat {

/// In bytes: a Tally for each plane of the whole box and then of each body, and a double for each probe.
struct TallyPlaces {
  explicit TallyPlaces(const Problem& problem)
      : planes(problem.layout.size[2]), parts(problem.parts.size()) {}

  std::size_t plane(std::size_t part, std::size_t z) const { return (part * planes + z) * sizeof(Partial); }
  std::size_t probe(std::size_t number) const { return plane(parts, 0) + number * sizeof(double); }

  std::size_t planes;
  std::size_t parts;
};

std::unique_ptr<engine::Solver> make_solver(const Problem& problem, const Domain& domain,
                                            std::size_t value_bytes, gpu::Device& device, const Box& slab);

}  // namespace slipstream::heat
