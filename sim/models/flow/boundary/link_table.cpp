#include "sim/models/flow/boundary/link_table.hpp"

#include <algorithm>
#include <utility>

#include "gpu/cpu/parallel_vectors.hpp"
#include "sim/models/flow/boundary/inflows.hpp"

namespace slipstream::flow {
namespace {

Index storage_order(const Index& stored) {
  return {stored[2], stored[1], stored[0]};
}

bool is_copied(const TableLink& link) {
  return link.rule == Rule::slip || link.rule == Rule::outlet;
}

/// Returns the cells that have a cut link, lie at an opening, in a wall's layers or in a zone, on the storage
/// axes and in their order.
std::vector<Index> cells_with_rules(const Surroundings& around, const std::vector<Opening>& openings,
                                    const LinkTable& table) {
  const engine::Layout& layout = around.problem.layout;
  std::vector<Index> stored;
  stored.reserve(around.cuts.cells.size());
  for (const geometry::WallCell& wall : around.cuts.cells) stored.push_back(layout.to_storage(wall.cell));
  for (const Opening& opening : openings) {
    for (const Index& cell : opening.cells) stored.push_back(layout.to_storage(cell));
  }
  for (const LayerCell& entry : table.layers) stored.push_back(entry.cell);
  for (const ZoneCell& entry : table.zone_cells) stored.push_back(entry.cell);
  const auto place = [all = Box{{}, layout.size}](const Index& cell) { return all.linear_index(cell); };
  gpu::cpu::stable_sort(stored, place);
  const auto is_same = [&](const Index& a, const Index& b) { return place(a) == place(b); };
  stored.erase(std::unique(stored.begin(), stored.end(), is_same), stored.end());
  return stored;
}

/// A surface that ends at a face or at another body would otherwise pump a little mass into the fluid.
void balance_spins(const Problem& problem, std::vector<TableLink>& links) {
  for (const std::optional<Spin>& spin : problem.spins) {
    if (!spin || !problem.subgrid().holds(spin->movement.turned.low) ||
        !problem.subgrid().holds(spin->movement.turned.high))
      continue;
    double net = 0;
    double gross = 0;
    for (const TableLink& link : links) {
      net += link.patch == spin->patch ? link.spin : 0;
      gross += link.patch == spin->patch ? std::abs(link.spin) : 0;
    }
    for (TableLink& link : links) {
      if (link.patch == spin->patch && gross > 0) link.spin -= net / gross * std::abs(link.spin);
    }
  }
}

}  // namespace

LinkFinder::LinkFinder(const Surroundings& around, const LatticeUnits& lattice,
                       const std::vector<Opening>& openings)
    : around_(around),
      problem_(around.problem),
      lattice_(lattice),
      momentum_(around, lattice),
      profiles_(openings.size()) {
  for (const Boundary& boundary : problem_.boundaries) {
    const int number = problem_.number(boundary);
    if (boundary.kind == Boundary::inlet)
      profiles_[number] = std::make_shared<InletProfile>(boundary, openings[number], around);
  }
}

LinkFinder::LinkFinder(const LinkFinder& other)
    : around_(other.around_),
      problem_(other.problem_),
      lattice_(other.lattice_),
      momentum_(around_, lattice_),
      profiles_(other.profiles_) {}

TableLink LinkFinder::body_link(const Index& cell, int direction, const Index& step,
                                const geometry::Cut& cut) const {
  TableLink link{{.fraction = cut.fraction, .rule = Rule::body}, direction, &cut};
  if (const std::optional<Spin>& spin = problem_.spins[around_.body_of(cut)]) {
    const Point u = around_.spin_velocity(cell, step, cut);
    link.patch = static_cast<std::uint8_t>(spin->patch);
    link.port = TableLink::no_port;
    link.spin = -6 * weight(problem_.grid.dimensions, neighbour(direction)) * dot(to_point(step), u) /
                lattice_.units.velocity;
  }
  return link;
}

void LinkFinder::add_bounce(const Index& cell, int direction, const Crossed& crossed,
                            std::vector<TableLink>& links) {
  const Index& step = around_.cuts.directions[direction];
  const std::size_t first = links.size();
  const auto add = [&](const Boundary& patch, const Boundary& port, double term) {
    if (links.size() > first) links.back().continues = 1;
    links.push_back({{.wall_momentum = term,
                      .patch = static_cast<std::uint8_t>(problem_.number(patch)),
                      .port = static_cast<std::uint8_t>(problem_.number(port))},
                     direction});
  };
  // What moves along one face through the edge of an outlet counts towards that outlet.
  const auto outlet = std::ranges::find(crossed, Boundary::outlet, &Boundary::kind);
  for (const Boundary* boundary : crossed) {
    if (!boundary->moves()) continue;
    if (boundary->kind == Boundary::wall) {
      add(*boundary, outlet != crossed.end() ? **outlet : *boundary,
          momentum_.of_wall(*boundary, cell, step));
      continue;
    }
    const InletProfile* profile = profiles_[problem_.number(*boundary)].get();
    Point terms = (profile ? profile->factor(cell, step) : 1) * momentum_.by_axis(*boundary, cell, step);
    const double normal = std::exchange(terms[boundary->face / 2], 0);
    const double sideways = terms[0] + terms[1] + terms[2];
    add(*boundary, *boundary, normal + (crossed.size() == 1 ? sideways : 0));
    if (outlet != crossed.end()) add(*boundary, **outlet, sideways);
    const double overhang = length_squared(step) == 1 ? around_.overhang(cell, boundary->face / 2) : 0;
    if (overhang == 0) continue;
    add(*boundary, *boundary, overhang * normal / (6 * weight(problem_.grid.dimensions, step)));
    links.back().is_overhang = true;
  }
  if (links.size() == first) add(*crossed.front(), *crossed.front(), 0);
}

void LinkFinder::add_link(const Index& cell, const geometry::WallCell* wall, int direction,
                          std::vector<TableLink>& links) {
  const Index& step = around_.cuts.directions[direction];
  const Crossed crossed = around_.crossed_by(cell, step);
  const bool bounces = std::ranges::any_of(crossed, &Boundary::bounces);
  // Beyond a slip wall or an outlet, bodies continue straight on. They never cut a link to an inlet.
  Index inside = step;
  for (const Boundary* boundary : crossed) inside[boundary->face / 2] = 0;
  const geometry::Cut* cut = around_.cuts.cut_of(wall, around_.direction_from(bounces ? step : inside));
  if (cut != nullptr && std::ranges::count(crossed, Boundary::inlet, &Boundary::kind) == 0)
    return links.push_back(body_link(cell, direction, bounces ? step : inside, *cut));
  if (crossed.empty()) return;

  const Index source = around_.voxels.wrap(moved(cell, inside)).value_or(cell);
  const auto changes = [&](const Boundary* boundary) {
    return around_.boundary_at(boundary->face, source).kind != boundary->kind;
  };
  if (bounces || std::ranges::any_of(crossed, changes)) return add_bounce(cell, direction, crossed, links);

  TableLink link{{.rule = Rule::slip}, direction};
  for (const Boundary* boundary : crossed) {
    if (boundary->kind == Boundary::slip) {
      link.mirrored |= 1U << problem_.layout.to_grid(Index{0, 1, 2})[boundary->face / 2];
    } else if (link.rule != Rule::outlet) {
      link.rule = Rule::outlet;
      link.patch = link.port = static_cast<std::uint8_t>(problem_.number(*boundary));
    }
  }
  links.push_back(link);
}

TableCell LinkFinder::add_cell(const Index& stored, std::vector<TableLink>& links) {
  const Index cell = problem_.layout.to_grid(stored);
  const geometry::WallCell* wall = around_.cuts.find(cell);
  TableCell entry{{.cell = stored, .first = static_cast<std::uint32_t>(links.size())}};
  for (int direction = 0; direction < neighbours; ++direction) {
    if (length_squared(around_.cuts.directions[direction]) > 0) add_link(cell, wall, direction, links);
  }
  entry.end = static_cast<std::uint32_t>(links.size());
  const std::span<TableLink> own = std::span(links).subspan(entry.first);
  const auto kind = [](const TableLink& link) {
    return is_copied(link) ? 0 : link.rule == Rule::body ? 1 : 2;
  };
  if (!std::ranges::is_sorted(own, {}, kind)) std::ranges::stable_sort(own, {}, kind);
  for (const TableLink& link : own) {
    (is_copied(link) ? entry.copied : entry.bounced) |= 1U << link.direction;
    if (link.rule == Rule::body) entry.cut |= 1U << link.direction;
  }

  int open_sides = 0;
  for (TableLink& link : own) {
    // For q < 1/2, the interpolation needs the next fluid cell. A one-cell gap has none, so q becomes 1/2.
    if ((entry.bounced >> (neighbours - 1 - link.direction) & 1) != 0) link.fraction = 0.5F;
    if (length_squared(neighbour(link.direction)) != 1) continue;
    open_sides += link.rule == Rule::outlet || std::abs(link.wall_momentum) > 1e-6 ? 1 : 0;
    if (link.rule != Rule::outlet) continue;
    entry.outlet = link.patch;
    entry.outlet_face = static_cast<std::int16_t>(std::countr_zero(entry_faces(neighbour(link.direction))));
  }
  if (open_sides > 1) entry.outlet = -1;  // In a corner, the outlet holds its pressure rigidly.
  return entry;
}

LinkTable::LinkTable(const Surroundings& around, const LatticeUnits& lattice,
                     const std::vector<Opening>& openings, const LinkTable* parent)
    : finder(around, lattice, openings),
      layers(find_layers(around)),
      zone_cells(find_zone_cells(around, lattice)),
      inflows(openings.size()) {
  const Problem& problem = around.problem;
  const std::vector<Index> stored = cells_with_rules(around, openings, *this);
  stepped = stored.size();
  cells = gpu::cpu::long_vector<TableCell>(stepped);
  const gpu::cpu::Ranges ranges(stepped);
  std::vector<std::vector<TableLink>> parts(ranges.count());
  ranges.for_each([&](int range, std::size_t first, std::size_t end) {
    LinkFinder own_finder = finder;
    std::vector<TableLink> part;
    part.reserve(6 * (end - first));  // A cell at a wall has about five links.
    for (std::size_t cell = first; cell < end; ++cell) cells[cell] = own_finder.add_cell(stored[cell], part);
    parts[range] = std::move(part);
  });
  std::uint32_t next = 0;
  for (TableCell& entry : cells) {
    const std::uint32_t count = entry.end - entry.first;
    entry.first = next;
    entry.end = next += count;
  }
  links = gpu::cpu::concatenate(std::move(parts));
  balance_spins(problem, links);
  if (!problem.has(Boundary::inlet)) return;
  parent != nullptr ? match_inflows(problem, *parent, *this)
                    : scale_inflows(problem, lattice, openings, *this);
}

std::size_t LinkTable::lower_bound(const Index& stored) const {
  const auto order = [](const TableCell& entry) { return storage_order(entry.cell); };
  const std::span<const TableCell> sorted = std::span(cells).first(stepped);
  return std::ranges::lower_bound(sorted, storage_order(stored), {}, order) - sorted.begin();
}

std::span<const TableCell> LinkTable::stepped_in(const Box& slab) const {
  const std::size_t first = lower_bound(slab.low);
  return std::span(cells).subspan(first, lower_bound({0, 0, slab.high[2]}) - first);
}

const TableCell* LinkTable::find(const Index& stored) const {
  const std::size_t found = lower_bound(stored);
  return found < stepped && cells[found].cell == stored ? &cells[found] : nullptr;
}

std::size_t LinkTable::find_or_add(const Index& stored) {
  if (const TableCell* found = find(stored)) return found - cells.data();
  cells.push_back(finder.add_cell(stored, links));
  return cells.size() - 1;
}

}  // namespace slipstream::flow
