#include "sim/models/flow/diagnostics/facets.hpp"

#include <algorithm>
#include <map>

#include "gpu/cpu/parallel_vectors.hpp"
#include "sim/models/flow/zones/cells.hpp"

namespace slipstream::flow {
namespace {

Point middle_of(const Index& cell) {
  return to_point(cell) + Point{0.5, 0.5, 0.5};
}

int largest_axis(const Point& vector) {
  return static_cast<int>(std::ranges::max_element(vector, {}, [](double entry) { return std::abs(entry); }) -
                          vector.begin());
}

/// A pressure also pushes along the surface, on the steps of the grid's staircase. That is no friction, so it
/// is found from the mean pressure of a few cells. The cell's own pressure would not do, since the flow over
/// each step raises it, and that part is friction.
void find_pressure_directions(FacetGroup& body, const Surroundings& around, const LinkTable& table) {
  constexpr double tile_side = 4;
  struct Tile {
    Point slant{};
    double area = 0;
  };
  std::map<std::array<int, 4>, Tile> tiles;
  const auto tile_at = [&](const Point& point, const FloatVector& normal) -> Tile& {
    const int axis = largest_axis(to_point(normal));
    const Point place = 1 / tile_side * (point - 1 / body.wetted_area * body.centroid);
    const auto round = [&](int along) { return static_cast<int>(std::lround(place[along])); };
    return tiles[{round(0), round(1), round(2), 2 * axis + (normal[axis] > 0 ? 1 : 0)}];
  };
  std::vector<Tile*> tile_of;
  for (std::size_t number = 0; number < body.facets.size(); ++number) {
    const Facet& facet = body.facets[number];
    tile_of.emplace_back(&tile_at(to_point(body.points[number]), facet.normal))->area += facet.wetted_area();
  }
  for (std::size_t number = 0; number < body.facets.size(); ++number) {
    const Facet& facet = body.facets[number];
    const Point normal = to_point(facet.normal);
    for_each_link(facet, around, table, [&](const BodyLink& link) {
      Tile& tile = tile_at(link.point, facet.normal);
      Point& slant = (tile.area > 0.5 ? tile : *tile_of[number]).slant;
      slant = slant + link.area - dot(link.area, normal) * normal;
    });
  }
  for (std::size_t number = 0; number < body.facets.size(); ++number) {
    Facet& facet = body.facets[number];
    facet.pressure_direction =
        to_floats(to_point(facet.normal) + 1 / std::max(tile_of[number]->area, 0.1) * tile_of[number]->slant);
  }
}

/// Returns the cells of the table that have a link to each body, in order.
std::vector<std::vector<std::uint32_t>> cells_by_body(const Surroundings& around, const LinkTable& table) {
  using Lists = std::vector<std::vector<std::uint32_t>>;
  Lists all(around.problem.bodies.size());
  const gpu::cpu::Ranges ranges(table.stepped);
  std::vector<Lists> parts(ranges.count(), all);
  ranges.for_each([&](int range, std::size_t first, std::size_t end) {
    for (auto cell = static_cast<std::uint32_t>(first); cell < end; ++cell) {
      if (!around.problem.owns(around.problem.layout.to_grid(table.cells[cell].cell))) continue;
      for (const TableLink& link : table.links_of(table.cells[cell])) {
        if (link.rule != Rule::body) continue;
        std::vector<std::uint32_t>& cells = parts[range][around.body_of(*link.cut)];
        if (cells.empty() || cells.back() != cell) cells.push_back(cell);
      }
    }
  });
  gpu::cpu::parallel_for(static_cast<int>(all.size()), [&](int body) {
    for (const Lists& part : parts) all[body].insert(all[body].end(), part[body].begin(), part[body].end());
  });
  return all;
}

void add_facet(FacetGroup& group, const Facet& facet, const Point& point) {
  group.facets.push_back(facet);
  if (facet.kind == Facet::body) group.points.push_back(to_floats(point));
  group.wetted_area += facet.wetted_area();
  group.centroid = group.centroid + facet.wetted_area() * point;
}

class FacetLister {
 public:
  FacetLister(const Surroundings& around, LinkTable& table)
      : around_(around),
        problem_(around.problem),
        grid_(problem_.grid),
        table_(table),
        numbers_(problem_),
        groups_(numbers_.count) {}

  void add_bodies() {
    const std::vector<std::vector<std::uint32_t>> cells = cells_by_body(around_, table_);
    gpu::cpu::parallel_for(static_cast<int>(cells.size()), [&](int body) {
      FacetGroup group;
      for (const std::uint32_t cell : cells[body]) add_body_cell(body, cell, group);
      find_pressure_directions(group, around_, table_);
      groups_[body] = std::move(group);
    });
  }

  void add_openings(std::uint32_t number) {
    const Index cell = problem_.layout.to_grid(table_.cells[number].cell);
    if (!problem_.owns(cell)) return;
    for (int face = 0; face < 2 * grid_.dimensions; ++face) {
      const int inwards = face % 2 == 0 ? 1 : -1;
      const Boundary* boundary = around_.boundary_beyond(cell, face / 2, -inwards);
      if (boundary == nullptr || !boundary->is_open()) continue;
      const Index step = axis_step(face / 2, inwards);
      Facet facet{.cell = number,
                  .kind = Facet::opening,
                  .port = static_cast<std::uint8_t>(problem_.number(*boundary)),
                  .normal = to_floats(to_point(step)),
                  .area = to_floats(to_point(step))};
      for (const TableLink& link : table_.links_of(table_.cells[number])) {
        if (link.rule == Rule::outlet && link.port == facet.port) facet.links |= 1U << link.direction;
      }
      interpolate(facet, step, -reach_to_face(cell, step));
      const std::size_t group = numbers_.first_boundary + facet.port;
      if (boundary->kind == Boundary::inlet && add_inlet_pressure(group, cell, step)) facet.mass_weight = 0;
      add_facet(groups_[group], facet, middle_of(cell) - 0.5 * to_point(step));
    }
  }

  /// The flow is counted between two layers of cells, on the links that reach the upper one.
  void add_section(const Section& section, std::size_t group, SectionPlane& plane) {
    const int axis = section.axis;
    const auto in_cells = [&](double metres) { return (metres - grid_.origin[axis]) / grid_.spacing; };
    const auto nearest = [&](double metres) { return static_cast<int>(std::lround(in_cells(metres))); };
    const Box& interior = problem_.subgrid().interior;
    if (plane.position &&
        (nearest(*plane.position) < interior.low[axis] || nearest(*plane.position) >= interior.high[axis]))
      return;
    const int layer = plane.is_final ? nearest(*plane.position)
                                     : std::min(std::max({nearest(section.position), interior.low[axis], 1}),
                                                interior.high[axis] - 1);
    const double position = plane.is_final ? std::clamp(in_cells(section.position), layer - 0.5, layer + 0.5)
                                           : in_cells(section.position);
    const Index down = axis_step(axis, -1);
    gpu::for_each_cell(grid_.box().with_range(axis, layer, layer + 1), [&](const Index& cell) {
      const auto covered = static_cast<float>(covered_share(section, cell));
      if (covered == 0) return;
      Facet facet{.cell = entry_of(cell),
                  .kind = Facet::section,
                  .flow_weight = covered,
                  .mass_weight = covered,
                  .normal = to_floats(geometry::unit(axis)),
                  .area = to_floats(covered * geometry::unit(axis))};
      for (int direction = 0; direction < neighbours; ++direction) {
        if (around_.cuts.directions[direction][axis] < 0) facet.links |= 1U << direction;
      }
      for (const TableLink& link : table_.links_of(table_.cells[facet.cell])) {
        if (link.rule == Rule::body) facet.links &= ~(1U << link.direction);
      }
      const double share = layer + 0.5 - position;
      interpolate(facet, down, share);
      add_facet(groups_[group], facet, middle_of(cell) + share * to_point(down));
    });
    plane = {grid_.origin[axis] + layer * grid_.spacing, plane.is_final || !groups_[group].facets.empty()};
  }

  std::vector<FacetGroup> finish() {
    gpu::cpu::parallel_for(static_cast<int>(groups_.size()), [&](int number) {
      FacetGroup& group = groups_[number];
      const auto plane_of = [&](const Facet& facet) { return table_.cells[facet.cell].cell[2]; };
      if (!std::ranges::is_sorted(group.facets, {}, plane_of))
        std::ranges::stable_sort(group.facets, {}, plane_of);
      for (int plane = 0; plane <= problem_.layout.size[2]; ++plane)
        group.plane_starts.push_back(static_cast<int>(
            std::ranges::lower_bound(group.facets, plane, {}, plane_of) - group.facets.begin()));
      if (group.wetted_area > 0)
        group.centroid = grid_.origin + grid_.spacing / group.wetted_area * group.centroid;
    });
    return std::move(groups_);
  }

 private:
  struct Draft {
    int instance = 0;
    Index image{};
    std::uint32_t links = 0;
    Point area{};
    Point normal{};
    Point open_area{};
    Point unpaired_area{};
    Point reach{};
    double weight = 0;
  };

  void add_body_cell(int body_number, std::uint32_t number, FacetGroup& group) const {
    const Index cell = problem_.layout.to_grid(table_.cells[number].cell);
    boost::container::small_vector<Draft, 4> drafts;
    for (const TableLink& link : table_.links_of(table_.cells[number])) {
      if (link.rule != Rule::body || around_.body_of(*link.cut) != body_number) continue;
      const Index& step = around_.cuts.directions[link.direction];
      const Point normal = to_point(link.cut->normal);
      const Index image = around_.image_of(cell, step, *link.cut);
      auto draft = std::ranges::find_if(drafts, [&](const Draft& other) {
        return other.instance == link.cut->instance && other.image == image &&
               dot(other.normal, normal) > 0.77 * length(other.normal);
      });
      if (draft == drafts.end()) draft = drafts.insert(draft, Draft{link.cut->instance, image});
      const BodyLink shape(link, cell, around_);
      const Point& area = shape.area;
      draft->open_area = draft->open_area + 6 * shape.weight * shape.direction - area;
      for (int axis = 0; axis < grid_.dimensions && problem_.treatments[body_number].is_modelled; ++axis) {
        Index mirrored = step;
        mirrored[axis] = -step[axis];
        Index across = step;
        across[axis] = 0;
        if (step[axis] != 0 && around_.cut(cell, across) != nullptr &&
            std::ranges::count(around_.crossed_by(cell, mirrored), Boundary::inlet, &Boundary::kind) > 0)
          draft->unpaired_area[axis] += area[axis];
      }
      const double wetted = std::max(dot(area, normal), 1e-6);
      draft->links |= 1U << link.direction;
      draft->area = draft->area + area;
      draft->normal = draft->normal + wetted * normal;
      draft->reach = draft->reach + wetted * link.cut->fraction * to_point(step);
      draft->weight += wetted;
    }
    for (const Draft& draft : drafts) {
      const geometry::BodyInstance& body = around_.voxels.instances()[draft.instance];
      const Point arm = 1 / grid_.spacing *
                        (grid_.centre(draft.image) - body.shift - problem_.references[body.number].centre);
      const int open_axis =
          largest_axis(draft.unpaired_area == Point{} ? draft.open_area : draft.unpaired_area);
      add_facet(group,
                {.cell = number,
                 .links = draft.links,
                 .open_axis = static_cast<std::uint8_t>(open_axis),
                 .open_area = static_cast<float>(draft.open_area[open_axis]),
                 .unpaired_area = static_cast<float>(draft.unpaired_area[open_axis]),
                 .arm = to_floats(arm),
                 .normal = to_floats(1 / length(draft.normal) * draft.normal),
                 .area = to_floats(draft.area)},
                middle_of(cell) + 1 / draft.weight * draft.reach);
    }
  }

  std::uint32_t entry_of(const Index& cell) {
    return static_cast<std::uint32_t>(table_.find_or_add(problem_.layout.to_storage(cell)));
  }

  /// Returns the change of pressure from a cell to its face, over that from the next cell to it. In a zone,
  /// each cell's gradient follows its share of the zone.
  double reach_to_face(const Index& cell, const Index& step) const {
    const double own = share_in_zones(around_, cell);
    const double both = own + share_in_zones(around_, moved(cell, step));
    return both > 0 ? own / both : 0.5;
  }

  /// The pressure in the first two layers behind an inlet is disturbed, so it is extrapolated from the next
  /// four. Returns false if a body, a zone or the end of the subgrid is in the way.
  bool add_inlet_pressure(std::size_t group, const Index& first, const Index& step) {
    std::array<Index, 6> cells{first};
    for (std::size_t layer = 1; layer < cells.size(); ++layer) {
      cells[layer] = moved(cells[layer - 1], step);
      if (!problem_.owns(cells[layer]) || around_.cut(cells[layer - 1], step) != nullptr) return false;
    }
    if (std::ranges::any_of(cells, [&](const Index& cell) { return share_in_zones(around_, cell) > 0; }))
      return false;
    for (const auto& [layer, factor] : {std::pair{2, 2.5F}, {4, -1.5F}}) {
      Facet facet{.cell = entry_of(cells[layer]), .kind = Facet::section, .mass_weight = factor};
      interpolate(facet, step, 0.5);
      groups_[group].facets.push_back(facet);
    }
    return true;
  }

  /// Returns the share of a fluid cell that lies in a section's region. Beside a wall, the centre decides.
  double covered_share(const Section& section, const Index& cell) const {
    if (around_.voxels.is_solid(cell) || !problem_.owns(cell)) return 0;
    const double distance = section.region.distance(grid_.centre(cell)) / grid_.spacing;
    if (std::abs(distance) > 0.75 || around_.cuts.find(cell) != nullptr) return distance < 1e-6 ? 1 : 0;
    int inside = 0;
    for (int point = 0; point < samples_a_side; ++point)
      inside +=
          section.region.distance(sample_of_side(grid_, grid_.centre(cell), section.axis, point)) < 0 ? 1 : 0;
    return static_cast<double>(inside) / samples_a_side;
  }

  void interpolate(Facet& facet, const Index& step, double share) const {
    const TableCell& entry = table_.cells[facet.cell];
    facet.towards = static_cast<std::uint8_t>(around_.direction_from(step));
    if (((entry.copied | entry.bounced) >> facet.towards & 1) == 0) facet.share = static_cast<float>(share);
  }

  const Surroundings& around_;
  const Problem& problem_;
  const engine::Grid& grid_;
  LinkTable& table_;
  FacetNumbers numbers_;
  std::vector<FacetGroup> groups_;
};

}  // namespace

BodyLink::BodyLink(const TableLink& link, const Index& cell, const Surroundings& around) {
  const Index& step = around.cuts.directions[link.direction];
  direction = -1 * to_point(step);
  weight = flow::weight(around.problem.grid.dimensions, step);
  area = 6 * weight * direction;
  point = middle_of(cell) + link.cut->fraction * to_point(step);
  for (const Boundary* boundary : around.crossed_by(cell, step)) {
    if (boundary->kind == Boundary::outlet) area[boundary->face / 2] = 0;
  }
}

std::vector<FacetGroup> list_facets(const Surroundings& around, LinkTable& table,
                                    std::vector<SectionPlane>& planes) {
  FacetLister lister(around, table);
  lister.add_bodies();
  if (std::ranges::any_of(around.problem.boundaries, &Boundary::is_open)) {
    for (std::uint32_t cell = 0; cell < table.stepped; ++cell) lister.add_openings(cell);
  }
  const std::size_t first = FacetNumbers(around.problem).first_section;
  for (std::size_t number = 0; number < planes.size(); ++number)
    lister.add_section(around.problem.sections[number], first + number, planes[number]);
  return lister.finish();
}

}  // namespace slipstream::flow
