// Works out what each face and patch tells the kernels at each step.
#pragma once

#include "sim/models/flow/boundary/link_table.hpp"

namespace slipstream::flow {

class PatchSchedule {
 public:
  PatchSchedule(const Surroundings& around, const LatticeUnits& lattice, const std::vector<Opening>& openings,
                const LinkTable& table);

  /// Returns the signals that `at` takes, in the order of the patches.
  static engine::Signals signals(const Problem& problem);
  /// Returns an entry for each boundary and each spinning surface, in the units of `level`. `step` is that of
  /// level 0.
  std::vector<PatchValues<double>> at(std::int64_t step, std::span<const double> signals, int level) const;
  /// Whether the case's only outlet lets nearly all sound out.
  bool absorbs_sound() const { return sole_outlet_ >= 0; }

 private:
  const Problem& problem_;
  const LatticeUnits& lattice_;
  std::vector<double> inflows_;
  std::vector<double> carrying_cells_;  ///< The cells of each outlet that carries eddies out, or else 0.
  std::vector<bool> must_reflect_;
  int sole_outlet_ = -1;
  bool has_passive_outlets_ = false;  ///< Whether only inlets drive the flow, and no difference of pressure.
};

}  // namespace slipstream::flow
