#include "sim/models/flow/input/mass_balance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/geometry/voxels/connected_components.hpp"
#include "sim/models/flow/host_tables.hpp"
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

std::map<std::size_t, FluxBalance> compute_balances(const Problem& problem, const LatticeUnits& lattice,
                                                    const Domain& domain) {
  const engine::Layout& layout = problem.layout;
  const Box whole{{}, layout.size};
  const int links = links_a_face(problem.grid.dimensions);
  geometry::ConnectedComponents regions(domain.voxels, domain.links);
  std::map<std::size_t, FluxBalance> balances;
  for (int face = 0; face < face_count; ++face) {
    if (problem.stored_face(face) == nullptr) continue;
    const Boundary& boundary = *problem.stored_face(face);
    const bool is_inlet = boundary.kind == Boundary::inlet;
    if (!is_inlet && boundary.kind != Boundary::outlet) continue;
    const std::vector<double> wall_momentum =
        is_inlet ? evaluate_wall_momentum(problem, lattice, domain, whole, face) : std::vector<double>();
    bool is_open = false;
    gpu::for_each_cell(face_cells(layout.size, whole, face), [&](const Index& stored) {
      if (domain.voxels.is_solid(layout.to_grid(stored))) return;
      is_open = true;
      FluxBalance& balance = balances[regions.of(layout.to_grid(stored))];
      balance.has_outlet = balance.has_outlet || !is_inlet;
      if (!is_inlet) return;
      const double* first = &wall_momentum[links * face_index(layout.size, 0, face, stored)];
      const double inward = std::accumulate(first, first + links, 0.0);
      balance.inlets[&boundary].net += inward;
      balance.inlets[&boundary].gross += std::abs(inward);
    });
    if (!is_open && is_inlet) {
      boundary.table.fail(
          fmt::format("is an inlet, but bodies cover all of {}; move them, or let the duct reach that face",
                      boundary.name));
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
  const auto count = [&](Boundary::Kind kind) {
    return std::ranges::count(problem.faces, kind, &Boundary::kind);
  };
  if (count(Boundary::inlet) == 0) return;
  for (const auto& [region, balance] : compute_balances(problem, lattice, domain)) {
    const double share =
        balance.has_outlet ? 0 : imbalance(balance, lattice.clock.stamp(lattice.clock.steps).time);
    if (share <= 1e-4) continue;
    const std::string detail =
        balance.inlets.size() > 1
            ? fmt::format(", and the inlets differ by {:.3g}% of their flow", 100 * share)
            : "";
    balance.inlets.begin()->first->table.fail(
        fmt::format("is an inlet with no way out{}{}", detail,
                    count(Boundary::outlet) != 0
                        ? ": bodies shut some of it off from every outlet; open a gap of a cell or more"
                        : "; make another face { type = \"outlet\" }"));
  }
}

}  // namespace slipstream::flow
