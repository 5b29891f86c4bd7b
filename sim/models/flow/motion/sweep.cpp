#include "sim/models/flow/motion/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <boost/container/static_vector.hpp>

#include "gpu/cpu/parallel_vectors.hpp"

namespace slipstream::flow {
namespace {

/// The middles of the clusters of nodes that lie near a body's surface, and of those deep inside it.
struct Clusters {
  static constexpr int side = 4;

  std::vector<Point> near;
  std::vector<Point> deep;

  explicit Clusters(const geometry::DistanceField& field) {
    constexpr double near_value = 1.9 * geometry::DistanceView::units_a_cell;
    const engine::Grid& nodes = field.nodes();
    const auto count = [&](int axis) { return gpu::ceil_div(nodes.cells[axis], side); };
    gpu::for_each_cell({{}, {count(0), count(1), count(2)}}, [&](const Index& cluster) {
      const Index low{side * cluster[0], side * cluster[1], side * cluster[2]};
      const Box box = nodes.box().intersection({low, moved(low, {side, side, side})});
      std::int8_t min = geometry::DistanceView::far;
      std::int8_t max = 0;
      gpu::for_each_cell(box, [&](const Index& node) {
        min = std::min(min, field.values()[nodes.number(node)]);
        max = std::max(max, field.values()[nodes.number(node)]);
      });
      if (min < near_value)
        (max > 0 ? near : deep)
            .push_back(0.5 * (nodes.centre(low) + nodes.centre(moved(box.high, {-1, -1, -1}))));
    });
  }
};

/// A flag for each block of cells.
class SweptBlocks {
 public:
  explicit SweptBlocks(const Problem& problem) : problem_(problem), periodic_(problem.space().periodic) {
    for (int axis = 0; axis < 3; ++axis) blocks_.high[axis] = gpu::ceil_div(problem.grid.cells[axis], side);
    flags_.resize(blocks_.cells());
  }

  void add(const MovingBody& body) {
    const auto postures = body.distinct_postures(1);
    if (body.mover.body.is_duct) return static_cast<void>(std::ranges::fill(flags_, 1));
    const Clusters clusters(body.field());
    gpu::cpu::parallel_for(static_cast<int>(postures.size()), [&](int number) {
      const geometry::Motion motion = body.trajectory->motion(postures[number].second);
      for (const Point& point : clusters.near) add_around(motion(point));
      // Whatever the body covers later, its surface passes first.
      for (const Point& point : number == 0 ? std::span(clusters.deep) : std::span<const Point>())
        add_around(motion(point));
    });
  }

  bool holds(const Index& cell) const {
    return flags_[blocks_.linear_index({cell[0] / side, cell[1] / side, cell[2] / side})] != 0;
  }

 private:
  static constexpr int side = 2;

  void add_around(const Point& point) {
    // This covers a cluster's own size, and the way to the next posture.
    constexpr double radius = 2.6;
    const engine::Grid& grid = problem_.grid;
    std::array<boost::container::static_vector<int, 6>, 3> lines;
    for (int axis = 0; axis < 3; ++axis) {
      const int size = grid.cells[axis];
      double place = axis < grid.dimensions ? (point[axis] - grid.origin[axis]) / grid.spacing - 0.5 : 0;
      place = periodic_[axis] ? std::fmod(place, size) : std::clamp(place, -10.0, size + 10.0);
      for (auto next = static_cast<int>(std::ceil(place - radius)); next <= place + radius; ++next) {
        const int cell = periodic_[axis] ? (next % size + size) % size : next;
        if (cell >= 0 && cell < size && (lines[axis].empty() || lines[axis].back() != cell / side))
          lines[axis].push_back(cell / side);
      }
    }
    for (const int z : lines[2]) {
      for (const int y : lines[1]) {
        for (const int x : lines[0]) {
          const std::atomic_ref flag(flags_[blocks_.linear_index({x, y, z})]);
          if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
        }
      }
    }
  }

  const Problem& problem_;
  std::array<bool, 3> periodic_;
  Box blocks_;
  std::vector<std::uint8_t> flags_;
};

}  // namespace

Sweep::Sweep(const Surroundings& around, std::vector<const MovingBody*> movers)
    : bodies(std::move(movers)), plane_starts(around.problem.layout.size[2] + 1) {
  if (bodies.empty()) return;
  const Problem& problem = around.problem;
  SweptBlocks blocks(problem);
  for (const MovingBody* body : bodies) blocks.add(*body);
  std::vector<std::vector<Index>> planes(problem.layout.size[2]);
  gpu::cpu::parallel_for(problem.layout.size[2], [&](int z) {
    gpu::for_each_cell(Box{{}, problem.layout.size}.with_range(2, z, z + 1), [&](const Index& stored) {
      const Index cell = problem.layout.to_grid(stored);
      if (blocks.holds(cell) && !around.voxels.is_solid(cell) && problem.owns(cell))
        planes[z].push_back(stored);
    });
  });
  std::int64_t count = 0;
  for (std::size_t z = 0; z < planes.size(); ++z) {
    if ((count += std::ssize(planes[z])) > std::numeric_limits<int>::max())
      bodies.front()->mover.movement.key.fail("sweeps more than two billion cells; use larger ones");
    plane_starts[z + 1] = static_cast<int>(count);
  }
  cells = gpu::cpu::concatenate(std::move(planes));
}

std::optional<std::size_t> Sweep::find(const Index& stored) const {
  const std::span<const Index> plane = in_plane(stored[2]);
  const auto order = [](const Index& cell) { return std::pair(cell[1], cell[0]); };
  const auto found = std::ranges::lower_bound(plane, order(stored), {}, order);
  if (found == plane.end() || *found != stored) return std::nullopt;
  return plane_starts[stored[2]] + (found - plane.begin());
}

}  // namespace slipstream::flow
