#include "sim/models/flow/way_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/geometry/regions.hpp"
#include "sim/models/flow/conditions.hpp"
#include "sim/models/flow/sampling.hpp"

namespace slipstream::flow {
namespace {

/// What the inlets bring into one connected region of fluid, before their signals.
struct Budget {
  struct Flow {
    double net = 0;
    double gross = 0;
  };

  std::map<const Boundary*, Flow> inlets;
  bool has_outlet = false;
};

std::map<std::size_t, Budget> draw_up_budgets(const Problem& problem, const Scaling& scaling,
                                              const Domain& domain) {
  const engine::Layout& layout = problem.layout;
  const Box whole{{}, layout.size};
  const int links = links_a_face(problem.grid.dimensions);
  geometry::Regions regions(domain.voxels, domain.links);
  std::map<std::size_t, Budget> budgets;
  for (int face = 0; face < face_count; ++face) {
    if (problem.stored_face(face) == nullptr) continue;
    const Boundary& boundary = *problem.stored_face(face);
    const bool is_inlet = boundary.kind == Boundary::inlet;
    if (!is_inlet && boundary.kind != Boundary::outlet) continue;
    const std::vector<double> pushes =
        is_inlet ? evaluate_pushes(problem, scaling, domain, whole, face) : std::vector<double>();
    bool is_open = false;
    gpu::for_each_cell(face_cells(layout.size, whole, face), [&](const Index& stored) {
      if (domain.voxels.is_solid(layout.to_grid(stored))) return;
      is_open = true;
      Budget& budget = budgets[regions.of(layout.to_grid(stored))];
      budget.has_outlet = budget.has_outlet || !is_inlet;
      if (!is_inlet) return;
      const double* first = &pushes[links * face_index(layout.size, 0, face, stored)];
      const double inward = std::accumulate(first, first + links, 0.0);
      budget.inlets[&boundary].net += inward;
      budget.inlets[&boundary].gross += std::abs(inward);
    });
    if (!is_open && is_inlet) {
      boundary.table.fail(
          fmt::format("is an inlet, but bodies cover all of {}; move them, or let the duct reach that face",
                      boundary.name));
    }
  }
  return budgets;
}

/// The most that piles up or goes missing at any time, as a share of the largest flow.
double imbalance(const Budget& budget, double end) {
  std::vector<double> net;
  double gross = 0;
  for (const auto& [inlet, flow] : budget.inlets) {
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

void require_a_way_out(const Problem& problem, const Scaling& scaling, const Domain& domain) {
  const auto count = [&](Boundary::Kind kind) {
    return std::ranges::count(problem.faces, kind, &Boundary::kind);
  };
  if (count(Boundary::inlet) == 0) return;
  for (const auto& [region, budget] : draw_up_budgets(problem, scaling, domain)) {
    const double share =
        budget.has_outlet ? 0 : imbalance(budget, scaling.clock.stamp(scaling.clock.steps).time);
    if (share <= 1e-4) continue;
    const std::string balance =
        budget.inlets.size() > 1
            ? fmt::format(", and the inlets differ by {:.3g}% of their flow", 100 * share)
            : "";
    budget.inlets.begin()->first->table.fail(
        fmt::format("is an inlet with no way out{}{}", balance,
                    count(Boundary::outlet) != 0
                        ? ": bodies shut some of it off from every outlet; open a gap of a cell or more"
                        : "; make another face { type = \"outlet\" }"));
  }
}

}  // namespace slipstream::flow
