// The flow module's own state: its input, its units and, once it is prepared, its geometry.
#pragma once

#include <deque>

#include "sim/models/flow/overview.hpp"
#include "sim/models/flow/refinement/interface.hpp"

namespace slipstream::flow {

/// A refined box is a flow of its own. Where it meets its parent it has slip walls, which lie beyond its rim.
struct RefinedBox {
  Problem problem;
  LatticeUnits lattice;
  std::unique_ptr<Domain> domain{};
  Interface interface {};
};

struct Flow final : engine::Module {
  Flow(Problem given, const StepDemands& demands, engine::Warnings& warnings);

  void prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) override;

  const Problem& problem_of(int subgrid) const {
    return subgrid == 0 ? problem : refined[subgrid - 1].problem;
  }
  const LatticeUnits& lattice_of(int subgrid) const {
    return subgrid == 0 ? lattice : refined[subgrid - 1].lattice;
  }
  /// Returns null until the flow is prepared.
  const Domain* domain_of(int subgrid) const {
    return (subgrid == 0 ? domain : refined[subgrid - 1].domain).get();
  }

  // These three are those of level 0.
  Problem problem;
  LatticeUnits lattice;
  std::unique_ptr<Domain> domain;
  std::deque<RefinedBox> refined;  ///< There is one for each further subgrid.
  std::deque<MovingBody> moving;   ///< There is one for each of the problem's movers.
  Overview overview;
  bool has_contact = false;  ///< Whether a moving wall touches a body.

 private:
  std::vector<const MovingBody*> movers_in(int subgrid) const;
  void lay_out(engine::SetupReport& report, engine::Warnings& warnings);
};

}  // namespace slipstream::flow
