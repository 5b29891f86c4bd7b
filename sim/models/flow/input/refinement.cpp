#include "sim/models/flow/input/refinement.hpp"

#include <fmt/format.h>

namespace slipstream::flow {
namespace {

geometry::Bounds read_corners(const config::Value& table, const engine::Grid& grid) {
  if (table["margin"].exists()) table["margin"].fail("is the room around a body; add body, or remove it");
  if (!table["min"].exists() && !table["max"].exists())
    table.fail("needs a place; add min and max, or body and margin");
  geometry::Bounds bounds = geometry::bounds_of(grid);
  if (table["min"].exists()) bounds.low = engine::read_point(table["min"], grid);
  if (table["max"].exists()) bounds.high = engine::read_point(table["max"], grid);
  for (int axis = 0; axis < grid.dimensions && table["min"].exists() && table["max"].exists(); ++axis) {
    if (bounds.high[axis] <= bounds.low[axis])
      table["max"].fail(fmt::format("must be greater than min along {}", engine::axis_names[axis]));
  }
  return bounds;
}

geometry::Bounds read_surroundings(const config::Value& table,
                                   const std::map<std::string, geometry::Bounds>& bodies) {
  for (const char* key : {"min", "max"}) {
    if (table[key].exists()) table[key].fail("cannot be given together with body; remove one of the two");
  }
  if (bodies.empty()) table["body"].fail("names a body, and this case has none; give min and max instead");
  config::Names names;
  for (const auto& [name, room] : bodies) names.push_back(name);
  geometry::Bounds bounds = bodies.at(names[table["body"].choice(names)]);
  const double margin = table["margin"].positive();
  for (int axis = 0; axis < 3; ++axis) {
    bounds.low[axis] -= margin;
    bounds.high[axis] += margin;
  }
  return bounds;
}

}  // namespace

std::vector<engine::Refinement> read_refinements(const config::Value& table, const engine::Grid& grid,
                                                 const std::map<std::string, geometry::Bounds>& bodies) {
  constexpr std::size_t max_boxes = 100;
  constexpr int max_level = 8;
  std::vector<engine::Refinement> refinements;
  for (const std::string& name : table.names(max_boxes)) {
    const config::Value box = table[name];
    if (!box.is_table()) box.fail("belongs to a box; put it under [refine.NAME], with a name of your own");
    box.allow({"level", "min", "max", "body", "margin"});
    const auto level = static_cast<int>(box["level"].integer(0, max_level));
    const geometry::Bounds bounds =
        box["body"].exists() ? read_surroundings(box, bodies) : read_corners(box, grid);
    if (level > 0) refinements.push_back({box, level, bounds.low, bounds.high});
  }
  return refinements;
}

}  // namespace slipstream::flow
