#include "sim/models/flow/boundary/inflows.hpp"

#include <fmt/format.h>

#include <utility>

namespace slipstream::flow {
namespace {

struct Inflow {
  double net = 0;
  double gross = 0;
};

enum InletLayer { interior, rim, outside };

/// Returns each boundary's inflow in each layer. `layer_of` takes a cell on the grid's axes.
template <class LayerOf>
std::vector<std::array<Inflow, 3>> sum_by_layer(const Problem& problem, const LinkTable& table,
                                                LayerOf layer_of) {
  std::vector<std::array<Inflow, 3>> sums(problem.boundaries.size());
  for (const TableCell& entry : std::span(table.cells).first(table.stepped)) {
    for (const TableLink& link : table.links_of(entry)) {
      if (link.port != link.patch || problem.boundaries[link.patch].kind != Boundary::inlet) continue;
      Inflow& sum = sums[link.patch][layer_of(problem.layout.to_grid(entry.cell))];
      sum = {sum.net + link.wall_momentum, sum.gross + std::abs(link.wall_momentum)};
    }
  }
  return sums;
}

}  // namespace

void scale_inflows(const Problem& problem, const LatticeUnits& lattice, const std::vector<Opening>& openings,
                   LinkTable& table) {
  std::vector<double>& inflows = table.inflows;
  std::vector<double> gross(openings.size());
  for (const TableLink& link : table.links) {
    if (link.port != link.patch) continue;
    inflows[link.patch] += link.wall_momentum;
    gross[link.patch] += std::abs(link.wall_momentum);
  }
  std::vector<double> scales(openings.size(), 1);
  for (const Boundary& inlet : problem.boundaries) {
    const int number = problem.number(inlet);
    if (inlet.kind != Boundary::inlet) inflows[number] = 0;
    const bool is_inexact = inlet.flow_rate || openings[number].has_ragged_edge;
    if (inflows[number] == 0 ||
        (!table.finder.is_shaped(number) && (!is_inexact || std::abs(inflows[number]) < 0.5 * gross[number])))
      continue;
    const double wanted = openings[number].flow_rate / lattice.units.flow_rate(problem.grid.dimensions);
    scales[number] = wanted / std::exchange(inflows[number], wanted);
  }
  for (TableLink& link : table.links) link.wall_momentum *= link.rule == Rule::body ? 1 : scales[link.patch];
}

void match_inflows(const Problem& problem, const LinkTable& parent, LinkTable& table) {
  const engine::Subgrid& box = problem.subgrid();
  const auto own_layer = [&](const Index& cell) { return box.interior.contains(cell) ? interior : rim; };
  const auto given = sum_by_layer(problem, table, own_layer);
  const auto wanted = sum_by_layer(problem, parent, [&](const Index& cell) {
    const Index child = box.cells_in({cell, moved(cell, {1, 1, 1})}).low;
    return box.grid.box().contains(child) ? own_layer(child) : outside;
  });
  for (const Boundary& inlet : problem.boundaries) {
    const auto& [inside, edge, beyond] = wanted[problem.number(inlet)];
    if (inlet.is_developed && inside.gross + edge.gross > 0 && beyond.gross > 0)
      box.table->fail(
          fmt::format("covers only a part of {}, which has a developed profile; let it cover all of "
                      "that inlet, or keep it away from there",
                      inlet.table.key()));
  }
  const double children_a_side = 1 << (problem.grid.dimensions - 1);
  for (const TableCell& entry : table.cells) {
    const InletLayer layer = own_layer(problem.layout.to_grid(entry.cell));
    for (TableLink& link : std::span(table.links).subspan(entry.first, entry.end - entry.first)) {
      const Inflow& own = given[link.patch][layer];
      if (std::abs(own.net) > 0.5 * own.gross)
        link.wall_momentum *= children_a_side * wanted[link.patch][layer].net / own.net;
    }
  }
}

}  // namespace slipstream::flow
