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
  void search(const Box& block, Links& links) const {
    if (nearby_.empty() || !may_have_cuts(block)) return;
    if (block.cells() == 1) return cut_cell(block.low, links);
    const Index extents{block.extent(0), block.extent(1), block.extent(2)};
    const auto longest = static_cast<int>(std::ranges::max_element(extents) - extents.begin());
    for (const int half : {0, 1}) search(block.split(longest, half, 2), links);
  }

 private:
  /// Whether links from these cells may wrap around a periodic face.
  bool touches_face(const Box& box) const {
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (voxels_.space().faces[2 * axis] == FaceExtension::periodic &&
          (box.low[axis] == 0 || box.high[axis] == grid_.cells[axis]))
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
      return voxels_.instance()[number].comes_near(0.5 * (first + last), reach);
    };
    return touches_face(block) || std::ranges::any_of(nearby_, comes_near) || borders_on_solid(block);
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

  std::optional<Cut> cut_link(const Index& cell, Index step) const {
    Index end = cell;
    bool crosses = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] + step[axis] < 0 || cell[axis] + step[axis] == grid_.cells[axis]) {
        const FaceExtension beyond = voxels_.space().faces[2 * axis + (step[axis] > 0 ? 1 : 0)];
        if (beyond == FaceExtension::inlet) return std::nullopt;
        if (beyond == FaceExtension::extrusion) step[axis] = 0;
        crosses = crosses || beyond != FaceExtension::extrusion;
      }
      end[axis] += step[axis];
    }
    if (step == Index{}) return std::nullopt;

    const Point along = grid_.spacing * Point{1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
    const std::optional<Index> neighbour = voxels_.wrap(end);
    std::optional<Cut> cut = first_cut({grid_.centre(cell), along, 0, crosses ? 0.5 - touching : 1});
    if (cut && neighbour && !voxels_.is_solid(*neighbour) && grazes(cell, along, *cut)) return std::nullopt;
    if (cut || !neighbour) return cut;
    if (crosses) cut = first_cut({grid_.centre(*neighbour) - along, along, 0.5 + touching, 1});
    if (cut || !voxels_.is_solid(*neighbour)) return cut;
    return Cut{0.5, owner(*neighbour)};
  }

  /// Whether a diagonal link only touches an edge, as at a box whose faces lie between cells. Without this
  /// test, rounding would cut the link at some edges and not at others.
  bool grazes(const Index& cell, const Point& along, const Cut& cut) const {
    if (std::abs(cut.fraction - 0.5) > touching) return false;
    for (int axis = 0; axis < 3; ++axis) {
      if (along[axis] == 0 || along == along[axis] * unit(axis)) continue;
      const Point aside = touching * (2 * along[axis] * unit(axis) - along);
      if (!first_cut({grid_.centre(cell) + aside, along, 0, 1})) return true;
    }
    return false;
  }

  /// A solid's surface always cuts a link. A duct's does so unless another duct or shell lies behind it.
  std::optional<Cut> first_cut(Segment segment) const {
    std::optional<Cut> cut;
    for (const int number : nearby_) {
      const BodyInstance& body = voxels_.instance()[number];
      for (const Crossing& crossing : body.crossings(segment)) {
        if (body.body->is_duct && in_a_duct(segment.from + (crossing.at + touching) * segment.along))
          continue;
        cut = Cut{static_cast<float>(crossing.at), number};
        segment.last = crossing.at;
        break;
      }
    }
    return cut;
  }

  bool in_a_duct(const Point& point) const {
    return std::ranges::any_of(nearby_, [&](int number) {
      const BodyInstance& body = voxels_.instance()[number];
      return body.body->is_duct && body.contains(point, grid_.dimensions);
    });
  }

  int owner(const Index& solid) const {
    const auto found = std::ranges::find_if(nearby_, [&](int number) {
      const BodyInstance& body = voxels_.instance()[number];
      return body.contains(grid_.centre(solid), grid_.dimensions) != body.body->is_duct;
    });
    return found == nearby_.end() ? nearby_.front() : *found;
  }

  const Voxels& voxels_;
  const Grid& grid_;
  const std::vector<Index>& directions_;
  std::vector<int> nearby_;  ///< The indices of the body instances that the block's links can reach.
};

}  // namespace

Links cut_links(const Voxels& voxels, std::vector<Index> directions) {
  constexpr int block_side = 16;
  const Grid& grid = voxels.space().grid;
  std::vector<Box> reaches;
  for (const BodyInstance& body : voxels.instance()) reaches.push_back(body.cells(grid, 1));
  Box blocks;
  for (int axis = 0; axis < 3 && !reaches.empty(); ++axis)
    blocks.high[axis] = gpu::ceil_div(grid.cells[axis], block_side);

  std::vector<Links> rows(blocks.extent(1) * blocks.extent(2));
  gpu::cpu::parallel_for(static_cast<int>(rows.size()), [&](int row) {
    const Box bar = grid.box()
                        .split(1, row % blocks.high[1], blocks.high[1])
                        .split(2, row / blocks.high[1], blocks.high[2]);
    for (int x = 0; x < blocks.high[0]; ++x) {
      const Box block = bar.split(0, x, blocks.high[0]);
      Cutter(voxels, directions, block, reaches).search(block, rows[row]);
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
