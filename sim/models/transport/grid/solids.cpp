#include "sim/models/transport/grid/solids.hpp"

#include <fmt/format.h>

#include <mutex>

#include "gpu/cpu/parallel.hpp"
#include "sim/models/conduction/reach.hpp"

namespace slipstream::transport {
namespace {

using geometry::operator*;

/// Whether a given temperature acts there.
bool is_anchor(const Problem& problem, const Junction& junction) {
  if (junction.rest_part != Junction::none || junction.surface == Junction::none) return false;
  const Condition::Type type = problem.scalars.front().exchanges[junction.surface].type;
  return type == Condition::temperature || type == Condition::convection;
}

/// Returns a body of which a piece lies in a sealed chamber, or -1. Other levels count as anchors.
int find_sealed_body(const Problem& problem, const Domain& domain, const engine::Grid& grid) {
  const Kinds& kinds = domain.kinds;
  conduction::Reach reach(kinds.all());
  for (const ListedCell& entry : domain.list.cells) {
    if (std::ranges::any_of(std::span(domain.list.junctions).subspan(entry.first, entry.end - entry.first),
                            std::bind_front(is_anchor, std::cref(problem))))
      reach.add(entry.cell);
  }
  gpu::for_each_cell(kinds.all(), [&](const Index& cell) {
    if ((kinds[cell] & (kind::foreign | kind::inert)) == kind::foreign) reach.add(cell);
  });
  reach.spread([&](const Index& cell, int side) -> std::optional<Index> {
    if (grid.dimensions == 2 && side / 2 == 1) return std::nullopt;
    const std::optional<Index> next = kinds.upstream(cell, direction_through(side));
    if (!next || kind::is_inert(kinds[*next])) return std::nullopt;
    return kind::is_fluid(kinds[cell] | kinds[*next]) && !kinds.is_open(cell, side) ? std::nullopt : next;
  });
  return reach.find_cut_off(problem.parts.size(), [&](const Index& cell) {
    return kind::is_fluid(kinds[cell]) || kind::is_inert(kinds[cell]) ? -1 : kind::part_of(kinds[cell]);
  });
}

/// Lengths count the cells of level 0, and conductances are in W/m/K times those lengths.
void add_junction(const Transport& transport, const flow::Problem& own, int part, const Junction& junction,
                  conduction::Damping& damping) {
  const Problem& problem = transport.problem;
  const double shape = own.scale().area / own.scale().length;
  const auto conductivity = [&](int number) { return problem.parts[number].material.conductivity; };
  conduction::Damping::Region& region = damping.regions[part];
  if (junction.rest_part == Junction::none) {
    if (!is_anchor(problem, junction)) return;
    region.is_anchored = true;
    if (part == 0) return;
    const Exchange& exchange = problem.scalars.front().exchanges[junction.surface];
    const Given& coefficient = exchange.coefficient;
    const bool is_uniform = exchange.type == Condition::convection && !coefficient.of_place->varies();
    region.to_fixed +=
        std::min(2 * conductivity(part),
                 is_uniform ? coefficient.of_place->constant() * own.grid.spacing : geometry::endless) *
        shape;
  } else if (junction.film_part != 0) {
    if (part < junction.rest_part)
      damping.connect(part, junction.rest_part,
                      2 * shape / (1 / conductivity(part) + 1 / conductivity(junction.rest_part)));
  } else if (part != 0) {
    constexpr double stanton = 0.005;  // That of the first cell at a turbulent wall.
    const double turbulent =
        stanton * transport.flow->lattice.speed * problem.scalars.front().capacity * own.grid.spacing;
    damping.connect(0, part);
    region.to_fluid += shape / (1 / std::max(2 * conductivity(0), junction.wall >= 0 ? turbulent : 0) +
                                0.5 / conductivity(part));
  }
}

}  // namespace

std::vector<double> measure_volumes(const Transport& transport) {
  const flow::Problem& whole = transport.flow->problem;
  std::vector<double> volumes(transport.problem.parts.size());
  for (int subgrid = 0; subgrid < std::ssize(transport.domains); ++subgrid) {
    const Kinds& kinds = transport.domains[subgrid].kinds;
    std::vector<std::int64_t> cells(volumes.size());
    std::mutex mutex;
    gpu::cpu::for_each_share(kinds.all(), [&](const Box& share) {
      std::vector<std::int64_t> own(cells.size());
      gpu::for_each_cell(share, [&](const Index& cell) {
        own[kind::part_of(kinds[cell])] += (kinds[cell] & (kind::inert | kind::foreign)) == 0 ? 1 : 0;
      });
      const std::lock_guard lock(mutex);
      std::ranges::transform(cells, own, cells.begin(), std::plus());
    });
    for (std::size_t part = 0; part < volumes.size(); ++part)
      volumes[part] += static_cast<double>(cells[part]) *
                       std::pow(whole.subgrids[subgrid].grid.spacing, whole.grid.dimensions);
  }
  for (std::size_t body = 0; body < whole.bodies.size(); ++body) {
    const config::Value heating = whole.bodies[body].table.either("power", "source");
    if (heating.exists() && volumes[body + 1] == 0)
      heating.fail(
          "has no cell to go into, since the body is too thin or lies within others; use smaller cells or a "
          "higher priority, or give it a heat_flux in place of its material");
  }
  return volumes;
}

std::vector<double> find_damping(const Transport& transport) {
  const Problem& problem = transport.problem;
  const flow::Problem& whole = transport.flow->problem;
  conduction::Damping damping(problem.parts.size());
  for (std::size_t part = 0; part < problem.parts.size(); ++part) {
    damping.regions[part].conductivity = problem.parts[part].material.conductivity;
    damping.regions[part].volume =
        transport.volumes[part] / std::pow(whole.grid.spacing, whole.grid.dimensions);
  }
  for (int subgrid = 0; subgrid < std::ssize(transport.domains); ++subgrid) {
    const Domain& domain = transport.domains[subgrid];
    const flow::Problem& own = transport.flow->problem_of(subgrid);
    for (const ListedCell& entry : domain.list.cells) {
      if ((domain.kinds[entry.cell] & kind::foreign) != 0) continue;
      const int part = kind::part_of(domain.kinds[entry.cell]);
      for (const int face : {0, 1, 2, 3, 4, 5}) {
        if (face < 2 * own.grid.dimensions)
          damping.regions[part].bounds.add(1 / whole.grid.spacing *
                                           own.grid.side(own.layout.to_grid(entry.cell), face));
      }
      for (std::uint32_t number = entry.first; number < entry.end; ++number)
        add_junction(transport, own, part, domain.list.junctions[number], damping);
    }
  }
  int part = damping.find_unanchored();
  for (const Domain& domain : transport.domains) {
    if (part < 0) part = find_sealed_body(problem, domain, whole.grid);
  }
  if (part >= 0) {
    whole.root["time"]["accelerate"].fail(fmt::format(
        "must be false, since no opening and no given temperature acts on all of {}, whose final state "
        "therefore depends on the heat that it holds",
        part == 0 ? "the fluid" : whole.bodies[part - 1].table.key()));
  }
  return damping.rates(transport.accelerated_diffusivity());
}

}  // namespace slipstream::transport
