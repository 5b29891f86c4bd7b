#include "sim/models/flow/walls/wall_cells.hpp"

#include <numbers>

#include "gpu/cpu/parallel_vectors.hpp"
#include "sim/models/flow/diagnostics/facets.hpp"
#include "sim/models/flow/walls/law.hpp"

namespace slipstream::flow {
namespace {

/// Where a link meets a wall, on the storage axes.
struct Hit {
  Point place{};  ///< It is relative to the cell that looks at it.
  Point normal{};
  double area = 0;  ///< Over a plane, these add up to the plane's area.
  int direction = 0;
  const WallTreatment* treatment = nullptr;
  const Boundary* boundary = nullptr;  ///< It is null for a body.
  const geometry::Cut* cut = nullptr;  ///< It is null for a face.
};

using Hits = boost::container::small_vector<Hit, 16>;

Point normalised(const Point& vector) {
  return length(vector) > 1e-9 ? 1 / length(vector) * vector : Point{};
}

Point without(const Point& vector, const Point& normal) {
  return vector - dot(vector, normal) * normal;
}

/// An edge stops the slip across it, from not at all at 40 degrees to fully at 60. The share is applied
/// twice.
double sharpness(double angle) {
  return std::sqrt(std::clamp((angle * 180 / std::numbers::pi - 40) / 20, 0.0, 1.0));
}

/// Returns 1 if the surface is flat apart from any sharp edges, and 0 if its radius is under 300 cells.
float flatness(const Hits& hits, const Point& normal) {
  double bend = 0;
  for (const Hit& hit : hits) {
    if (dot(hit.normal, normal) > 0.5) bend = std::max(bend, length(hit.normal - normal));
  }
  return static_cast<float>(std::clamp(2 - 400 * bend, 0.0, 1.0));
}

/// A link that clips the rim of a thin plate meets a face that is far smaller than a cell. It takes the
/// normal of the face through which it leaves, which the link from the other side meets close by.
void prefer_large_faces(Hits& hits) {
  const Hits given = hits;
  const auto support = [&](const Point& normal) {
    return std::ranges::count_if(given,
                                 [&](const Hit& hit) { return std::abs(dot(hit.normal, normal)) > 0.9; });
  };
  for (Hit& hit : hits) {
    for (const Hit& other : given) {
      if (other.direction + hit.direction == neighbours - 1 && length(other.place - hit.place) < 0.25 &&
          support(other.normal) > 2 * support(hit.normal))
        hit.normal = -1 * other.normal;
    }
  }
}

/// Each thread needs its own.
class WallFinder {
 public:
  WallFinder(const Surroundings& around, const LatticeUnits& lattice, const LinkTable& table)
      : around_(around), problem_(around.problem), lattice_(lattice), table_(table) {
    for (const Boundary& boundary : problem_.boundaries) velocities_.emplace_back(boundary, problem_.seed);
  }

  NearWall describe(const TableCell& entry) {
    Hits near;
    add_hits(entry, {}, near);
    if (near.empty()) return describe_layer(entry);
    const auto own_count = static_cast<std::ptrdiff_t>(near.size());
    add_hits_nearby(entry, near);
    prefer_large_faces(near);
    const Hits hits(near.begin(), near.begin() + own_count);
    NearWall wall;
    wall.is_modelled = std::ranges::any_of(hits, &WallTreatment::is_modelled, &Hit::treatment);
    Point normal{};
    double area = 0;
    double distance = 0;
    double roughness = 0;
    const Hit* largest = nullptr;
    for (const Hit& hit : hits) {
      if (wall.is_modelled && !hit.treatment->is_modelled) continue;
      if (wall.is_modelled || problem_.damping > 0) wall.sliding |= 1U << hit.direction;
      normal = normal + hit.area * hit.normal;
      area += hit.area;
      distance -= hit.area * dot(hit.place, hit.normal);
      roughness += hit.area * hit.treatment->roughness;
      if (largest == nullptr || hit.area > largest->area) largest = &hit;
    }
    wall.damping = wall.is_modelled ? 0 : static_cast<float>(problem_.damping);
    // In a slit of one cell, the two sides cancel.
    normal = length(normal) > 0.1 * area ? normalised(normal) : largest->normal;
    wall.normal = to_floats(normal);
    wall.distance = static_cast<float>(std::max(distance / area, 1e-3));
    wall.sample_height = std::max(wall.distance + sample_rise(entry, normal), 0.5F);
    wall.roughness_length = static_cast<float>(roughness / area / 30 / problem_.grid.spacing);
    if (largest->boundary != nullptr && largest->boundary->moves()) follow(*largest->boundary, entry, wall);
    if (largest->cut != nullptr) follow_spin(*largest, entry, wall);
    if (wall.sliding == 0) return wall;
    for (const TableLink& link : table_.links_of(entry)) {
      if (!link.is_overhang) continue;
      wall.inflow = static_cast<float>(link.wall_momentum);
      wall.inflow_direction = static_cast<std::uint8_t>(link.direction);
      wall.inflow_patch = link.patch;
    }
    // The back of a thin wall is no edge.
    near.erase(std::remove_if(near.begin(), near.end(),
                              [&](const Hit& hit) { return dot(hit.normal, normal) < -0.9; }),
               near.end());
    wall.slip_share = wall.is_modelled ? 1 : wall.damping * flatness(near, largest->normal);
    if (wall.slip_share == 0) wall.sliding = 0;
    if (wall.sliding != 0) hold_at_edges(near, normal, wall);
    return wall;
  }

 private:
  void add_hits(const TableCell& entry, const Index& shift, Hits& hits) const {
    const Index cell = problem_.layout.to_grid(entry.cell);
    for (const TableLink& link : table_.links_of(entry)) {
      const Index c = neighbour(link.direction);
      const auto add = [&](const Point& normal, double fraction, const WallTreatment& treatment,
                           const Boundary* boundary) {
        const double area =
            6 * weight(problem_.grid.dimensions, c) * std::max(dot(to_point(c), normal), 1e-6);
        hits.push_back({to_point(shift) - fraction * to_point(c), normal, area, link.direction, &treatment,
                        boundary, link.cut});
      };
      if (link.rule == Rule::body) {
        add(problem_.layout.to_storage(to_point(link.cut->normal)), link.cut->fraction,
            problem_.treatments[around_.body_of(*link.cut)], nullptr);
      } else if (link.rule == Rule::wall && link.continues == 0) {
        const Crossed crossed = around_.crossed_by(cell, around_.cuts.directions[link.direction]);
        if (std::ranges::count(crossed, Boundary::inlet, &Boundary::kind) > 0) continue;
        for (const Boundary* boundary : crossed) {
          if (boundary->kind == Boundary::wall)
            add(problem_.layout.to_storage(boundary->inwards() * geometry::unit(boundary->face / 2)), 0.5,
                boundary->treatment, boundary);
        }
      }
    }
  }

  /// Returns how much further from the wall than the cell WallModel::sample looks.
  float sample_rise(const TableCell& entry, const Point& normal) const {
    double weights = 1e-6;
    double moment = 0;
    for (int direction = 0; direction < neighbours; ++direction) {
      const Index c = neighbour(direction);
      const double rise = -dot(to_point(c), normal);
      if (rise <= 0 || !in_lattice(problem_.grid.dimensions, c) ||
          ((entry.copied | entry.bounced) >> direction & 1) != 0)
        continue;
      weights += weight(problem_.grid.dimensions, c) * rise;
      moment += weight(problem_.grid.dimensions, c) * rise * rise;
    }
    return static_cast<float>(moment / weights);
  }

  void follow(const Boundary& moving, const TableCell& entry, NearWall& wall) {
    const Index cell = problem_.layout.to_grid(entry.cell);
    const Point u = velocities_[problem_.number(moving)](problem_.grid.side(cell, moving.face),
                                                         problem_.grid.number(cell));
    wall.patch = static_cast<std::uint8_t>(problem_.number(moving));
    wall.wall_velocity = to_floats(1 / lattice_.units.velocity * problem_.layout.to_storage(u));
  }

  void follow_spin(const Hit& hit, const TableCell& entry, NearWall& wall) const {
    const geometry::Cut& cut = *hit.cut;
    const std::optional<Spin>& spin = problem_.spins[around_.body_of(cut)];
    if (!spin) return;
    const Point u =
        around_.spin_velocity(problem_.layout.to_grid(entry.cell), around_.cuts.directions[hit.direction],
                              cut, -wall.distance * to_point(cut.normal));
    wall.patch = static_cast<std::uint8_t>(spin->patch);
    wall.wall_velocity = to_floats(1 / lattice_.units.velocity * problem_.layout.to_storage(u));
  }

  /// Adds the neighbours' hits within a cell and a half.
  void add_hits_nearby(const TableCell& entry, Hits& hits) const {
    const auto own_count = static_cast<std::ptrdiff_t>(hits.size());
    const int flat = problem_.grid.dimensions == 2 ? 0 : 1;
    gpu::for_each_cell({{-1, -flat, -1}, {2, 1 + flat, 2}}, [&](const Index& shift) {
      const std::optional<Index> cell =
          around_.voxels.wrap(problem_.layout.to_grid(moved(entry.cell, shift)));
      const TableCell* other =
          cell && shift != Index{} ? table_.find(problem_.layout.to_storage(*cell)) : nullptr;
      if (other != nullptr) add_hits(*other, shift, hits);
    });
    const auto is_far = [](const Hit& hit) { return dot(hit.place, hit.place) > 2.25; };
    hits.erase(std::remove_if(hits.begin() + own_count, hits.end(), is_far), hits.end());
  }

  /// The mirror that closes a rim strains its last cells violently. If their viscosities differed, that would
  /// move mass along the rim.
  bool ends_rim(const TableCell& entry) const {
    const Index cell = problem_.layout.to_grid(entry.cell);
    for (int axis = 0; axis < 3; ++axis) {
      if ((cell[axis] == 0 && problem_.subgrid().has_rim(2 * axis)) ||
          (cell[axis] + 1 == problem_.grid.cells[axis] && problem_.subgrid().has_rim(2 * axis + 1)))
        return true;
    }
    return false;
  }

  /// Describes a cell that touches no wall.
  NearWall describe_layer(const TableCell& entry) const {
    const Box all{{}, problem_.layout.size};
    const auto place = [&](const LayerCell& other) { return all.linear_index(other.cell); };
    const auto found = std::ranges::lower_bound(table_.layers, all.linear_index(entry.cell), {}, place);
    if (found == table_.layers.end() || found->cell != entry.cell || ends_rim(entry)) return {};
    NearWall wall{.distance = static_cast<float>(length(to_point(found->to_wall)))};
    if (!found->treatment->is_modelled) wall.damping = static_cast<float>(problem_.damping);
    if (!found->treatment->is_modelled || problem_.smagorinsky == 0) return wall;
    // Prandtl's mixing length falls back to Smagorinsky's at the layer's edge.
    const auto excess = [&](double depth, double power) {
      const double mixing_length =
          law::karman * wall.distance * std::max(1 - std::pow(wall.distance / depth, power), 0.0);
      return static_cast<float>(std::max(std::pow(mixing_length / problem_.smagorinsky, 2) - 1, 0.0));
    };
    wall.mixing = static_cast<float>(found->treatment->mixing_share) * excess(mixing_depth, 4);
    if (found->treatment->roughness > 0)
      wall.shear_mixing = std::max(excess(rough_depth, 2) - wall.mixing, 0.0F);
    return wall;
  }

  /// Finds the directions across which the surface turns sharply.
  static void hold_at_edges(const Hits& hits, const Point& normal, NearWall& wall) {
    const auto least_like = [&](const Point& other) {
      return std::ranges::min(hits, {}, [&](const Hit& hit) { return dot(hit.normal, other); });
    };
    Hit own = least_like(least_like(normal).normal);
    Hit beyond = least_like(own.normal);
    const double share = sharpness(std::acos(std::clamp(dot(own.normal, beyond.normal), -1.0, 1.0)));
    if (share == 0) return;
    if (dot(beyond.normal, normal) > dot(own.normal, normal)) std::swap(own, beyond);
    const Point along = normalised(without(geometry::cross(own.normal, beyond.normal), normal));
    Point across = geometry::cross(normal, along);
    if (dot(across, beyond.normal) < 0) across = -1 * across;
    double low = 0;
    double high = 0;
    for (const Hit& hit : hits) {
      const double angle = std::asin(std::clamp(dot(hit.normal, along), -1.0, 1.0));
      low = std::min(low, angle);
      high = std::max(high, angle);
    }
    wall.held = {to_floats(share * across), to_floats(sharpness(high - low) * along)};
    bool faces_wall = false;
    for (int direction = 0; direction < neighbours; ++direction)
      faces_wall =
          faces_wall || (length_squared(neighbour(direction)) == 1 && (wall.sliding >> direction & 1) != 0);
    wall.is_convex = faces_wall && dot(beyond.place - own.place, beyond.normal - own.normal) > 0;
  }

  const Surroundings& around_;
  const Problem& problem_;
  const LatticeUnits& lattice_;
  const LinkTable& table_;
  std::vector<BoundaryVelocity> velocities_;
};

}  // namespace

std::vector<NearWall> find_wall_cells(const Surroundings& around, const LatticeUnits& lattice,
                                      const LinkTable& table) {
  if (!around.problem.treats_walls()) return {};
  auto cells = gpu::cpu::long_vector<NearWall>(table.stepped);
  gpu::cpu::Ranges(table.stepped).for_each([&](int /*range*/, std::size_t first, std::size_t end) {
    WallFinder finder(around, lattice, table);
    for (std::size_t cell = first; cell < end; ++cell) cells[cell] = finder.describe(table.cells[cell]);
  });
  find_gaps(around, table, cells);
  return cells;
}

}  // namespace slipstream::flow
