#include "sim/models/flow/flow.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/input/advice.hpp"
#include "sim/models/flow/input/mass_balance.hpp"

namespace slipstream::flow {

void Flow::prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) {
  if (detail == engine::Detail::full) {
    domain.emplace(problem, lattice);
    report.add(geometry::survey(problem.bodies, domain->voxels, domain->links, warnings));
    for (const geometry::Probe& probe : problem.probes)
      domain->probes.push_back(find_stencil(probe, domain->voxels, problem.layout));
    try_expressions(problem, lattice, *domain);
    require_mass_balance(problem, lattice, *domain);
    warn_of_sponges(problem, *domain, warnings);
  } else {
    report.add(geometry::estimate_report(problem.bodies, problem.space(), warnings));
  }
  report.add({.metrics = advise(problem, lattice, warnings)});
}

}  // namespace slipstream::flow
