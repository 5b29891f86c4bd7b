#include "sim/models/flow/input/mass_balance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/geometry/voxels/connected_components.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

/// The inflow from each inlet into one connected region of fluid, before the signals scale it.
struct FluxBalance {
  struct Flow {
    double net = 0;
    double gross = 0;
  };

  std::map<const Boundary*, Flow> inlets;
  bool has_outlet = false;
};

std::map<std::size_t, FluxBalance> compute_balances(const Problem& problem, const Domain& domain) {
  geometry::ConnectedComponents regions(domain.around.voxels, domain.around.cuts);
  std::map<std::size_t, FluxBalance> balances;
  for (const Boundary& boundary : problem.boundaries) {
    if (!boundary.is_open()) continue;
    const int number = problem.number(boundary);
    for (const Index& cell : domain.openings[number].cells) {
      FluxBalance& balance = balances[regions.of(cell)];
      balance.has_outlet = balance.has_outlet || boundary.kind == Boundary::outlet;
      if (boundary.kind == Boundary::outlet) continue;
      double inward = 0;
      for (const TableLink& link : domain.table.links_of(
               domain.table.cells[domain.table.lower_bound(problem.layout.to_storage(cell))]))
        inward += link.patch == number && link.port == number ? link.wall_momentum : 0;
      balance.inlets[&boundary].net += inward;
      balance.inlets[&boundary].gross += std::abs(inward);
    }
  }
  return balances;
}

/// Returns the largest net inflow or outflow at any time, as a fraction of the largest flow of any inlet.
double imbalance(const FluxBalance& balance, double end) {
  std::vector<double> net;
  double gross = 0;
  for (const auto& [inlet, flow] : balance.inlets) {
    const std::vector<double> signal = sample_signal(*inlet, end);
    net.resize(signal.size());
    for (std::size_t time = 0; time < signal.size(); ++time) {
      net[time] += signal[time] * flow.net;
      gross = std::max(gross, std::abs(signal[time]) * flow.gross);
    }
  }
  return gross == 0 ? 0 : std::max(std::ranges::max(net), -std::ranges::min(net)) / gross;
}

}  // namespace

void require_mass_balance(const Problem& problem, const LatticeUnits& lattice, const Domain& domain) {
  // A refined box may open a passage that level 0 closes.
  if (!problem.has(Boundary::inlet) || (problem.subgrids.size() > 1 && problem.has(Boundary::outlet))) return;
  for (const auto& [region, balance] : compute_balances(problem, domain)) {
    const double share =
        balance.has_outlet ? 0 : imbalance(balance, lattice.clock.stamp(lattice.clock.steps).time);
    if (share <= 1e-4) continue;
    const config::Value& inlet = balance.inlets.begin()->first->table;
    if (problem.has(Boundary::outlet))
      geometry::blame_oversized_mesh(problem.bodies, problem.grid,
                                     "may be what shuts " + inlet.key() + " off from every outlet");
    const std::string detail =
        balance.inlets.size() > 1
            ? fmt::format(", and the inlets differ by {:.3g}% of their flow", 100 * share)
            : "";
    if (problem.has(Boundary::outlet) && !problem.bodies.empty() && bounds_of_images(problem) &&
        problem.seepage)
      inlet.fail(
          "is an inlet that blows into pores with no way out; leave a few cells of room before the image, or "
          "drive the flow by two outlets");
    inlet.fail(
        fmt::format("is an inlet with no way out{}{}", detail,
                    problem.has(Boundary::outlet)
                        ? ": bodies shut some of it off from every outlet; open a gap of a cell or more"
                        : "; make another face or a patch { type = \"outlet\" }"));
  }
}

}  // namespace slipstream::flow
