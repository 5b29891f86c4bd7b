// Advice on zones.
#include <fmt/format.h>

#include "sim/models/flow/advice/advice.hpp"

namespace slipstream::flow {
namespace {

/// The interpolation at a box's side spreads a zone's pressure change, and miscounts about a fifth of what a
/// cell has of it.
bool lies_along_side(const Zone& zone, const engine::Subgrid& box) {
  constexpr double enough_cells = 8;
  const double coarse = 2 * box.grid.spacing;
  const geometry::Bounds own = zone.body.shape->bounds();
  if (zone.body.size[zone.axis] > enough_cells * coarse) return false;
  for (const int end : {0, 1}) {
    if (!box.has_rim(2 * zone.axis + end)) continue;
    // The rim is one coarse cell thick. This layer has the cell before it and the cell behind it too.
    geometry::Bounds layer = geometry::bounds_of(box.grid);
    const double middle = end == 0 ? layer.low[zone.axis] + coarse / 2 : layer.high[zone.axis] - coarse / 2;
    layer.low[zone.axis] = middle - 1.49 * coarse;
    layer.high[zone.axis] = middle + 1.49 * coarse;
    if (layer.overlaps(own)) return true;
  }
  return false;
}

}  // namespace

void warn_of_thin_zones(const Problem& problem, engine::Warnings& warnings) {
  for (const Zone& zone : problem.zones) {
    for (const engine::Subgrid& box : problem.subgrids) {
      if (!lies_along_side(zone, box)) continue;
      warnings.push_back(zone.body.table.message(
          fmt::format("is thin and lies along a side of a refined box, so its change of pressure may be off "
                      "by a quarter; keep the side at least {:.2g} m away along {}",
                      4 * box.grid.spacing, engine::axis_names[zone.axis])));
      break;
    }
  }
}

}  // namespace slipstream::flow
