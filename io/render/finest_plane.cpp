#include "io/render/finest_plane.hpp"

#include "io/box_cells.hpp"

namespace slipstream::io {

FinestPlane::FinestPlane(const Series& series)
    : series_(series),
      normal_(series.points[2] == 1   ? 2
              : series.points[1] == 1 ? 1
                                      : 0),
      level_(series.box(series.boxes() - 1).level) {
  while (level_ > 0 && count_of(series.points) > (max_points >> 2 * level_)) --level_;
}

double FinestPlane::position() const {
  int finest = 0;
  while (series_.box(finest).level < level_) ++finest;
  const Series& box = series_.box(finest);
  const int layer = box.points[normal_] / 2;
  return box.origin[normal_] + layer * box.spacing;
}

std::vector<double> FinestPlane::values(Boxes frame) const {
  if (level_ == 0) return scalars_of(frame.front(), 0);
  const std::size_t width = series_.points[across()] << level_;
  std::vector<double> plane(width * (series_.points[up()] << level_));
  // The boxes are sorted by level, so finer ones are painted over coarser ones.
  for (const FramePart& part : frame) {
    const Series& box = series_.box(part.box);
    if (box.level > level_) break;
    const int shift = level_ - box.level;
    const auto [low, size] = cells_of_box(series_, part.box);
    const std::vector<double> scalars = scalars_of(part, 0);
    Triple point{};
    point[normal_] = box.points[normal_] / 2;
    for (int y = 0; y < size[up()] << shift; ++y) {
      double* row = &plane[((low[up()] << shift) + y) * width + (low[across()] << shift)];
      point[up()] = std::min(y >> shift, box.points[up()] - 1);
      for (int x = 0; x < size[across()] << shift; ++x) {
        point[across()] = std::min(x >> shift, box.points[across()] - 1);
        row[x] = scalars[index_in(box.points, point)];
      }
    }
  }
  return plane;
}

}  // namespace slipstream::io
