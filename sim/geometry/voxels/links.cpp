#include "sim/geometry/voxels/links.hpp"

#include <algorithm>
#include <numbers>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::geometry {
namespace {

/// Surfaces count as touching each other, or a face of the box, within this fraction of a link.
constexpr double touching = 0.01;

/// Finds the cuts in a block of cells.
class Cutter {
 public:
  Cutter(const Voxels& voxels, const std::vector<Index>& directions, const Box& block,
         const std::vector<Box>& reaches)
      : voxels_(voxels), grid_(voxels.space().grid), directions_(directions) {
    for (std::size_t number = 0; number < reaches.size(); ++number) {
      const Box& reach = reaches[number];
      if (!reach.intersection(block).empty() || (touches_face(block) && touches_face(reach)))
        nearby_.push_back(static_cast<int>(number));
    }
  }

  /// Bisects the block until each piece is either clear of all surfaces or a single cell.
  void search(const Box& block, std::vector<Index>& near_cells) const {
    if (nearby_.empty() || !may_have_cuts(block)) return;
    if (block.cells() == 1) return near_cells.push_back(block.low);
    const Index extents{block.extent(0), block.extent(1), block.extent(2)};
    const auto longest = static_cast<int>(std::ranges::max_element(extents) - extents.begin());
    for (const int half : {0, 1}) search(block.split(longest, half, 2), near_cells);
  }

  /// Whether a cell's centre lies on a wall, to within the rounding of the shape.
  bool is_on_wall(const Index& cell) const {
    const Point centre = grid_.centre(cell);
    double margin = 0;
    for (const int number : nearby_) {
      const BodyInstance& body = voxels_.instances()[number];
      const double own = 1.5 * length(body.body->nudge);
      if (body.comes_near(centre, 2 * own)) margin = std::max(margin, own / grid_.spacing);
    }
    for (int corner = 0; corner < 1 << grid_.dimensions && margin > 0; ++corner) {
      Point along{};
      for (int axis = 0; axis < grid_.dimensions; ++axis)
        along[axis] = ((corner >> axis & 1) * 2 - 1) * grid_.spacing;
      if (first_cut({centre, along, -margin, margin})) return true;
    }
    return false;
  }

  void cut_cell(const Index& cell, Links& links) const {
    WallCell wall{cell, 0, links.cuts.size()};
    for (std::size_t number = 0; number < directions_.size(); ++number) {
      if (const std::optional<Cut> cut = cut_link(cell, directions_[number])) {
        wall.cut |= 1U << number;
        links.cuts.push_back(*cut);
      }
    }
    if (wall.cut != 0) links.cells.push_back(wall);
  }

 private:
  /// Whether links from these cells may wrap around a periodic face.
  bool touches_face(const Box& box) const {
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (voxels_.space().periodic[axis] && (box.low[axis] == 0 || box.high[axis] == grid_.cells[axis]))
        return true;
    }
    return false;
  }

  Box grown(Box block) const {
    for (int axis = 0; axis < grid_.dimensions; ++axis)
      block = block.with_range(axis, block.low[axis] - 1, block.high[axis] + 1);
    return block;
  }

  /// Whether any cell in or beside the block is solid. Where a mesh has a hole, such cells have no surface.
  bool borders_on_solid(const Box& block) const {
    bool solid = false;
    gpu::for_each_cell(grown(block), [&](const Index& index) {
      const std::optional<Index> cell = voxels_.wrap(index);
      solid = solid || (cell && voxels_.is_solid(*cell));
    });
    return solid;
  }

  bool may_have_cuts(const Box& block) const {
    bool fluid = false;
    gpu::for_each_cell(block, [&](const Index& cell) { fluid = fluid || !voxels_.is_solid(cell); });
    if (!fluid) return false;
    const Point first = grid_.centre(block.low);
    const Point last = grid_.centre({block.high[0] - 1, block.high[1] - 1, block.high[2] - 1});
    const double reach = length(last - first) / 2 + (std::numbers::sqrt2 + touching) * grid_.spacing;
    const auto comes_near = [&](int number) {
      return voxels_.instances()[number].comes_near(0.5 * (first + last), reach);
    };
    return touches_face(block) || std::ranges::any_of(nearby_, comes_near) || borders_on_solid(block);
  }

  std::optional<Cut> cut_link(const Index& cell, const Index& step) const {
    if (step == Index{}) return std::nullopt;
    const Index end{cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]};
    const bool crosses = !grid_.box().contains(end);
    const Point along = grid_.spacing * Point{1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
    const std::optional<Index> neighbour = voxels_.wrap(end);
    const auto first_cut_from = [&](const Point& aside) {
      std::optional<Cut> cut =
          first_cut({grid_.centre(cell) + aside, along, 0, crosses ? 0.5 - touching : 1});
      if (cut || !neighbour || !crosses) return cut;
      return first_cut({grid_.centre(*neighbour) - along + aside, along, 0.5 + touching, 1});
    };
    const std::optional<Cut> cut = first_cut_from({});
    if (neighbour && voxels_.is_solid(*neighbour)) {
      // The ray may have ended on the surface, or passed through a hole in the mesh.
      return cut ? cut
                 : Cut{is_on_wall(*neighbour) ? 1.0F : 0.5F, owner(*neighbour), 0, facing(along, along)};
    }
    if (!cut || !neighbour) return cut;

    // A link that only grazes an edge stays whole. Otherwise rounding would cut it at some edges and not at
    // others. The offset is above a mesh's rounding, and is no round number that a user's lengths could
    // match.
    constexpr double offset = 0.00731;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const Point across = unit(axis) - dot(unit(axis), along) / dot(along, along) * along;
      if (length(across) < 0.1) continue;
      for (const double side : {-offset, offset}) {
        if (!first_cut_from(side * grid_.spacing / length(across) * across)) return std::nullopt;
      }
    }
    return cut;
  }

  /// Scales a normal to length 1 in the grid's dimensions, and turns it against the link `along`.
  std::array<float, 3> facing(Point normal, const Point& along) const {
    if (grid_.dimensions == 2) normal[2] = 0;
    if (!(length(normal) > 0)) normal = along;
    normal = (dot(normal, along) > 0 ? -1 : 1) / length(normal) * normal;
    return {static_cast<float>(normal[0]), static_cast<float>(normal[1]), static_cast<float>(normal[2])};
  }

  /// A solid's surface always cuts a link. A duct's does so unless another duct or shell lies behind it.
  std::optional<Cut> first_cut(Segment segment) const {
    std::optional<Cut> cut;
    for (const int number : nearby_) {
      const BodyInstance& body = voxels_.instances()[number];
      for (const Crossing& crossing : body.exact_crossings(segment)) {
        if (body.body->is_duct && in_a_duct(segment.from + (crossing.at + touching) * segment.along))
          continue;
        cut = Cut{static_cast<float>(crossing.at), number, crossing.triangle,
                  facing(crossing.normal, segment.along)};
        segment.last = crossing.at;
        break;
      }
    }
    return cut;
  }

  bool in_a_duct(const Point& point) const {
    return std::ranges::any_of(nearby_, [&](int number) {
      const BodyInstance& body = voxels_.instances()[number];
      return body.body->is_duct && body.contains(point, grid_.dimensions);
    });
  }

  int owner(const Index& solid) const {
    const auto found = std::ranges::find_if(nearby_, [&](int number) {
      const BodyInstance& body = voxels_.instances()[number];
      return body.contains(grid_.centre(solid), grid_.dimensions) != body.body->is_duct;
    });
    if (found != nearby_.end()) return *found;
    const auto beside = std::ranges::find_if(nearby_, [&](int number) {
      return voxels_.instances()[number].comes_near(grid_.centre(solid), touching * grid_.spacing);
    });
    return beside == nearby_.end() ? nearby_.front() : *beside;
  }

  const Voxels& voxels_;
  const Grid& grid_;
  const std::vector<Index>& directions_;
  std::vector<int> nearby_;  ///< The indices of the body instances that the block's links can reach.
};

}  // namespace

const WallCell* Links::find(const Index& cell) const {
  const auto order = [](const Index& index) { return Index{index[2], index[1], index[0]}; };
  const auto found = std::ranges::lower_bound(cells, order(cell), {},
                                              [&](const WallCell& wall) { return order(wall.cell); });
  return found != cells.end() && found->cell == cell ? &*found : nullptr;
}

Links cut_links(Voxels& voxels, std::vector<Index> directions) {
  constexpr int block_side = 16;
  const Grid& grid = voxels.space().grid;
  std::vector<Box> reaches;
  for (const BodyInstance& body : voxels.instances()) reaches.push_back(body.cells(grid, 1));
  Box blocks;
  for (int axis = 0; axis < 3 && !reaches.empty(); ++axis)
    blocks.high[axis] = gpu::ceil_div(grid.cells[axis], block_side);

  struct Work {
    Cutter cutter;
    std::vector<Index> near_cells{};
    std::vector<Index> on_wall{};
  };
  std::vector<Links> rows(blocks.extent(1) * blocks.extent(2));
  std::vector<std::vector<Work>> work(rows.size());
  gpu::cpu::parallel_for(static_cast<int>(rows.size()), [&](int row) {
    const Box bar = grid.box()
                        .split(1, row % blocks.high[1], blocks.high[1])
                        .split(2, row / blocks.high[1], blocks.high[2]);
    for (int x = 0; x < blocks.high[0]; ++x) {
      const Box block = bar.split(0, x, blocks.high[0]);
      auto& [cutter, near_cells, on_wall] =
          work[row].emplace_back(Work{{voxels, directions, block, reaches}});
      cutter.search(block, near_cells);
      for (const Index& cell : near_cells) {
        if (cutter.is_on_wall(cell)) on_wall.push_back(cell);
      }
    }
  });
  for (const std::vector<Work>& row : work) {
    for (const Work& block : row)
      std::ranges::for_each(block.on_wall, [&](const Index& cell) { voxels.make_solid(cell); });
  }
  gpu::cpu::parallel_for(static_cast<int>(rows.size()), [&](int row) {
    for (const Work& block : work[row]) {
      for (const Index& cell : block.near_cells) {
        if (!voxels.is_solid(cell)) block.cutter.cut_cell(cell, rows[row]);
      }
    }
  });

  Links links{std::move(directions), {}, {}};
  for (const Links& row : rows) {
    for (const WallCell& wall : row.cells)
      links.cells.push_back({wall.cell, wall.cut, wall.first + links.cuts.size()});
    links.cuts.insert(links.cuts.end(), row.cuts.begin(), row.cuts.end());
  }
  std::ranges::sort(links.cells, {}, [&](const WallCell& wall) { return grid.number(wall.cell); });
  return links;
}

}  // namespace slipstream::geometry
