// The flow module's own state: its input, its units and, once it is prepared, its geometry.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

struct Flow final : engine::Module {
  Flow(const engine::ModuleInput& input, engine::Warnings& warnings)
      : problem(input, warnings), lattice(choose_lattice_units(problem, warnings)) {}

  void prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) override;

  Problem problem;
  LatticeUnits lattice;
  std::unique_ptr<Domain> domain;
  bool has_contact = false;  ///< Whether a moving wall touches a fixed body.
};

}  // namespace slipstream::flow
