#include "sim/models/flow/motion/collisions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::flow {
namespace {

/// A thickened blade cannot pass a point between two postures that are this many cells apart.
constexpr double posture_spacing = 0.4;

/// Follows whether one point of a surface lies in a moving body.
struct Encounter {
  std::optional<std::size_t> inside{};  ///< The first posture in which it clearly does.
  std::optional<std::size_t> outside{};

  void note(double distance, std::size_t posture) {
    if (distance < -0.06 && !inside) inside = posture;
    if (distance > 0.3 && !outside) outside = posture;
  }
  bool is_collision() const { return inside && outside; }
};

/// `distance(point, posture)` is that from the moving body. Returns the first point and posture that collide.
template <class Distance>
std::optional<std::pair<std::size_t, std::size_t>> find_collision(std::size_t points, std::size_t postures,
                                                                  const Distance& distance) {
  std::vector<Encounter> encounters(points);
  gpu::cpu::parallel_for(static_cast<int>(points), [&](int point) {
    Encounter own;
    for (std::size_t posture = 0; posture < postures && !own.is_collision(); ++posture)
      own.note(distance(point, posture), posture);
    encounters[point] = own;
  });
  std::optional<std::pair<std::size_t, std::size_t>> first;
  for (std::size_t point = 0; point < points; ++point) {
    const Encounter& own = encounters[point];
    if (!own.is_collision()) continue;
    const std::size_t change = std::max(*own.inside, *own.outside);
    if (!first || change < first->second) first = {point, change};
  }
  return first;
}

[[noreturn]] void refuse_collision(const MovingBody& body, const std::string& other, const Point& place,
                                   std::int64_t step, std::string_view remedy) {
  body.mover.movement.key.fail(
      fmt::format("makes the body collide with {} near ({:.4g}), at t = {:.3g} s; {}", other,
                  fmt::join(place.begin(), place.begin() + body.problem().grid.dimensions, ", "),
                  body.lattice().clock.stamp(step).time, remedy));
}

struct FixedPoint {
  Point place{};
  const config::Value* table = nullptr;
};

/// Returns where the swept cells' links meet fixed bodies and faces, within reach of a body.
std::vector<FixedPoint> find_fixed_points(const Surroundings& around, const Sweep& sweep,
                                          const MovingBody& body) {
  const Problem& problem = around.problem;
  std::vector<FixedPoint> points;
  for (const geometry::WallCell& wall : around.cuts.cells) {
    if (!sweep.find(problem.layout.to_storage(wall.cell))) continue;
    around.cuts.for_each_cut(wall, [&](int direction, const geometry::Cut& cut) {
      const Index& step = around.cuts.directions[direction];
      const std::optional<Spin>& spin = problem.spins[around.body_of(cut)];
      // A pin may be so thin that it cuts only diagonal links.
      const std::optional<Index> beyond = around.voxels.wrap(moved(wall.cell, step));
      const bool is_wanted = length_squared(step) == 1 || (beyond && !around.voxels.is_solid(*beyond));
      if (is_wanted && !(spin && spin->movement.spins_like(body.mover.movement)))
        points.push_back(
            {problem.grid.centre(wall.cell) + cut.fraction * problem.grid.spacing * to_point(step),
             &problem.bodies[around.body_of(cut)].table});
    });
  }
  for (const Index& stored : sweep.cells) {
    const Index cell = problem.layout.to_grid(stored);
    for (int face = 0; face < 2 * problem.grid.dimensions; ++face) {
      const Boundary* boundary = around.boundary_beyond(cell, face / 2, face % 2 * 2 - 1);
      if (boundary != nullptr && around.cut(cell, axis_step(face / 2, face % 2 * 2 - 1)) == nullptr)
        points.push_back({problem.grid.side(cell, face), nullptr});
    }
  }
  return points;
}

std::string name_nearest_face(const Problem& problem, const Point& place) {
  const auto distance = [&](const Boundary& face) {
    return std::abs(place[face.face / 2] - problem.bounds_of(face.face).low[face.face / 2]);
  };
  return "the face " + std::ranges::min_element(problem.faces(), {}, distance)->name;
}

void refuse_fixed_collision(const Surroundings& around, const Sweep& sweep, const MovingBody& body) {
  const std::vector<FixedPoint> points = find_fixed_points(around, sweep, body);
  if (points.empty()) return;
  const auto postures = body.distinct_postures(posture_spacing);
  std::vector<geometry::Motion> motions;
  motions.reserve(postures.size());
  for (const auto& [step, posture] : postures) motions.push_back(body.trajectory->motion(posture));
  const auto found =
      find_collision(points.size(), motions.size(), [&](std::size_t point, std::size_t posture) {
        return body.distance(motions[posture], points[point].place);
      });
  if (!found) return;
  const auto& [place, table] = points[found->first];
  refuse_collision(body, table != nullptr ? table->key() : name_nearest_face(around.problem, place), place,
                   postures[found->second].first,
                   table != nullptr
                       ? "leave a gap, let it slide flush with that surface, or give both the same motion"
                       : "make the box larger or periodic, or let the body slide flush with that face");
}

/// Follows the surface of `other` through `body`.
void refuse_mutual_collision(const MovingBody& body, const MovingBody& other) {
  constexpr std::size_t max_postures = 20'000;
  constexpr std::size_t max_points = 3000;
  const double end = body.lattice().clock.stamp(body.trajectory->steps()).time;
  const geometry::Movement& movement = body.mover.movement;
  const bool may_wrap = body.problem().has(Boundary::periodic);
  if (movement.spins_like(other.mover.movement) ||
      (!may_wrap && !movement.swept_bounds(end).overlaps(other.mover.movement.swept_bounds(end))))
    return;
  struct Meeting {
    std::int64_t step;
    geometry::Motion own;
    geometry::Motion others;
  };
  std::vector<Meeting> pairs;
  std::set<std::array<std::array<std::int64_t, 4>, 2>> seen;
  for (std::int64_t step = 0; step <= body.trajectory->steps() && pairs.size() < max_postures;
       step += body.sampling_stride()) {
    const geometry::Posture own = body.trajectory->at(step, 0.5);
    const geometry::Posture others = other.trajectory->at(step, 0.5);
    if (seen.insert({body.key_of(own, posture_spacing), other.key_of(others, posture_spacing)}).second)
      pairs.push_back({step, body.trajectory->motion(own), other.trajectory->motion(others)});
  }
  const std::vector<Point> points = other.field().surface_points(max_points);
  const auto found = find_collision(points.size(), pairs.size(), [&](std::size_t point, std::size_t pair) {
    // These points lie a quarter of a cell within their own surface, on average.
    return body.distance(pairs[pair].own, pairs[pair].others(points[point])) - 0.25;
  });
  if (found)
    refuse_collision(body, other.mover.body.table.key(), pairs[found->second].others(points[found->first]),
                     pairs[found->second].step, "leave a gap of a cell, or give both the same motion");
}

}  // namespace

void refuse_collisions(const Surroundings& around, const Sweep& sweep) {
  for (const MovingBody* body : sweep.bodies) {
    refuse_fixed_collision(around, sweep, *body);
    for (const MovingBody* other : sweep.bodies) {
      if (other != body) refuse_mutual_collision(*body, *other);
    }
  }
}

}  // namespace slipstream::flow
