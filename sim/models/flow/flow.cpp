#include "sim/models/flow/flow.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/flow/advice/advice.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/input/mass_balance.hpp"

namespace slipstream::flow {

void Flow::prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) {
  report.add({.metrics = key_figures(problem, lattice)});
  if (detail == engine::Detail::full) {
    domain = std::make_unique<Domain>(problem, lattice, warnings);
    report.add(domain->report);
    try_expressions(problem, lattice, *domain);
    require_mass_balance(problem, lattice, *domain);
    warn_of_sponges(problem, *domain, warnings);
    has_contact = warn_of_moving_walls(*domain, warnings);
    warn_of_sheets(*domain, warnings);
    warn_of_narrow_gaps(*domain, lattice, warnings);
  } else {
    report.add(geometry::estimate_report(problem.bodies, problem.space(), warnings));
  }
  warn_of_instability(problem, lattice, domain && domain->schedule.absorbs_sound(), warnings);
  warn_of_boundary_layers(problem, lattice, warnings);
}

}  // namespace slipstream::flow
