#include "sim/models/flow/diagnostics/facets.hpp"

#include <algorithm>
#include <map>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::flow {
namespace {

Point middle_of(const Index& cell) {
  return to_point(cell) + Point{0.5, 0.5, 0.5};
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
    const auto axis = static_cast<int>(
        std::ranges::max_element(normal, {}, [](float entry) { return std::abs(entry); }) - normal.begin());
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
    for_each_link(facet, around, table, [&](const Point& c, double w, const Point& point) {
      Tile& tile = tile_at(point, facet.normal);
      Point& slant = (tile.area > 0.5 ? tile : *tile_of[number]).slant;
      slant = slant + 6 * w * (c - dot(c, normal) * normal);
    });
  }
  for (std::size_t number = 0; number < body.facets.size(); ++number) {
    Facet& facet = body.facets[number];
    facet.pressure_direction =
        to_floats(to_point(facet.normal) + 1 / std::max(tile_of[number]->area, 0.1) * tile_of[number]->slant);
  }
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

  void add_bodies(std::uint32_t number) {
    const Index cell = problem_.layout.to_grid(table_.cells[number].cell);
    drafts_.clear();
    for (const TableLink& link : table_.links_of(table_.cells[number])) {
      if (link.rule != Rule::body) continue;
      const Index& step = around_.cuts.directions[link.direction];
      const Point normal = to_point(link.cut->normal);
      const Index image = image_of(cell, step, *link.cut);
      auto draft = std::ranges::find_if(drafts_, [&](const Draft& other) {
        return other.instance == link.cut->instance && other.image == image &&
               dot(other.normal, normal) > 0.77 * length(other.normal);
      });
      if (draft == drafts_.end()) draft = drafts_.insert(draft, {link.cut->instance, image});
      const Point area = -6 * weight(grid_.dimensions, step) * to_point(step);
      const double wetted = std::max(dot(area, normal), 1e-6);
      draft->links |= 1U << link.direction;
      draft->area = draft->area + area;
      draft->normal = draft->normal + wetted * normal;
      draft->reach = draft->reach + wetted * link.cut->fraction * to_point(step);
      draft->weight += wetted;
    }
    for (const Draft& draft : drafts_) {
      const geometry::BodyInstance& body = around_.voxels.instances()[draft.instance];
      const Point arm = 1 / grid_.spacing *
                        (grid_.centre(draft.image) - body.shift - problem_.references[body.number].centre);
      add(body.number,
          {.cell = number,
           .links = draft.links,
           .arm = to_floats(arm),
           .normal = to_floats(1 / length(draft.normal) * draft.normal),
           .area = to_floats(draft.area)},
          middle_of(cell) + 1 / draft.weight * draft.reach);
    }
  }

  void add_openings(std::uint32_t number) {
    const TableCell& entry = table_.cells[number];
    const Index cell = problem_.layout.to_grid(entry.cell);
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
      for (const TableLink& link : table_.links_of(entry)) {
        if (link.rule == Rule::outlet && link.port == facet.port) facet.links |= 1U << link.direction;
      }
      interpolate(facet, step, -0.5);
      add(numbers_.first_boundary + facet.port, facet, middle_of(cell) - 0.5 * to_point(step));
    }
  }

  /// The flow is counted between two layers of cells, on the links that reach the upper one.
  void add_section(const Section& section, std::size_t group) {
    const int axis = section.axis;
    const double position = (section.position - grid_.origin[axis]) / grid_.spacing;
    const int layer = std::min(std::max(static_cast<int>(std::lround(position)), 1), grid_.cells[axis] - 1);
    const Index down = axis_step(axis, -1);
    gpu::for_each_cell(problem_.layout.to_storage(grid_.box().with_range(axis, layer, layer + 1)),
                       [&](const Index& stored) {
                         const Index cell = problem_.layout.to_grid(stored);
                         if (around_.voxels.is_solid(cell) ||
                             section.region.distance(grid_.centre(cell)) >= 1e-6 * grid_.spacing)
                           return;
                         Facet facet{.cell = static_cast<std::uint32_t>(table_.find_or_add(stored)),
                                     .kind = Facet::section,
                                     .normal = to_floats(geometry::unit(axis)),
                                     .area = to_floats(geometry::unit(axis))};
                         for (int direction = 0; direction < neighbours; ++direction) {
                           if (around_.cuts.directions[direction][axis] < 0) facet.links |= 1U << direction;
                         }
                         for (const TableLink& link : table_.links_of(table_.cells[facet.cell])) {
                           if (link.rule == Rule::body) facet.links &= ~(1U << link.direction);
                         }
                         const double share = layer + 0.5 - position;
                         interpolate(facet, down, share);
                         add(group, facet, middle_of(cell) + share * to_point(down));
                       });
    if (groups_[group].facets.empty())
      section.table.fail(
          "meets no fluid cell; move its slice or its region, or make the region at least a cell wide");
  }

  std::vector<FacetGroup> finish() {
    gpu::cpu::parallel_for(static_cast<int>(numbers_.first_boundary),
                           [&](int body) { find_pressure_directions(groups_[body], around_, table_); });
    for (FacetGroup& group : groups_) {
      const auto plane_of = [&](const Facet& facet) { return table_.cells[facet.cell].cell[2]; };
      for (int plane = 0; plane <= problem_.layout.size[2]; ++plane)
        group.plane_starts.push_back(static_cast<int>(
            std::ranges::lower_bound(group.facets, plane, {}, plane_of) - group.facets.begin()));
      if (group.wetted_area > 0)
        group.centroid = grid_.origin + grid_.spacing / group.wetted_area * group.centroid;
    }
    return std::move(groups_);
  }

 private:
  struct Draft {
    int instance = 0;
    Index image{};
    std::uint32_t links = 0;
    Point area{};
    Point normal{};
    Point reach{};
    double weight = 0;
  };

  /// A link that crosses a periodic face meets the body at the opposite end of the box.
  Index image_of(Index cell, const Index& step, const geometry::Cut& cut) const {
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const bool leaves = cell[axis] + step[axis] < 0 || cell[axis] + step[axis] == grid_.cells[axis];
      if (leaves && cut.fraction >= 0.5 && around_.voxels.space().periodic[axis])
        cell[axis] -= step[axis] * grid_.cells[axis];
    }
    return cell;
  }

  void interpolate(Facet& facet, const Index& step, double share) const {
    const TableCell& entry = table_.cells[facet.cell];
    facet.towards = static_cast<std::uint8_t>(around_.direction_from(step));
    if (((entry.copied | entry.bounced) >> facet.towards & 1) == 0) facet.share = static_cast<float>(share);
  }

  void add(std::size_t number, const Facet& facet, const Point& point) {
    FacetGroup& group = groups_[number];
    group.facets.push_back(facet);
    group.points.push_back(to_floats(point));
    group.wetted_area += facet.wetted_area();
    group.centroid = group.centroid + facet.wetted_area() * point;
  }

  const Surroundings& around_;
  const Problem& problem_;
  const engine::Grid& grid_;
  LinkTable& table_;
  FacetNumbers numbers_;
  std::vector<FacetGroup> groups_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<FacetGroup> list_facets(const Surroundings& around, LinkTable& table) {
  FacetLister lister(around, table);
  for (std::uint32_t cell = 0; cell < table.stepped; ++cell) {
    lister.add_bodies(cell);
    lister.add_openings(cell);
  }
  std::size_t group = FacetNumbers(around.problem).first_section;
  for (const Section& section : around.problem.sections) lister.add_section(section, group++);
  return lister.finish();
}

}  // namespace slipstream::flow
