// The flow's monitor: its columns, where the devices store their tallies, and what those say.
#pragma once

#include "sim/models/flow/domain.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

/// In bytes: a Tally for each plane, a Load for each body and plane, and a ProbeValues for each probe.
class TallyPlaces {
 public:
  explicit TallyPlaces(const Problem& problem)
      : planes_(problem.layout.size[2]), bodies_(problem.bodies.size()), probes_(problem.probes.size()) {}

  static std::size_t plane(std::size_t z) { return z * sizeof(Partial); }
  std::size_t load(std::size_t body, std::size_t z) const {
    return plane(planes_) + (body * planes_ + z) * sizeof(ForceAndMoment);
  }
  std::size_t probe(std::size_t number) const { return load(bodies_, 0) + number * sizeof(ProbeValues); }
  std::size_t end() const { return probe(probes_); }

 private:
  std::size_t planes_;
  std::size_t bodies_;
  std::size_t probes_;
};

config::Names monitor_columns(const Problem& problem);

engine::Reading read_tallies(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                             std::span<const std::byte> tallies);

std::string explain_divergence(const Problem& problem, const LatticeUnits& lattice);

}  // namespace slipstream::flow
