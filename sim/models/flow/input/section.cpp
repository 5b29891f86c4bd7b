#include "sim/models/flow/input/section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/case/names.hpp"
#include "sim/engine/grid/faces.hpp"

namespace slipstream::flow {

std::vector<Section> read_sections(const config::Value& table, const engine::Grid& grid) {
  constexpr std::size_t max_sections = 1000;
  std::vector<Section> sections;
  for (const std::string& name : table.names(max_sections)) {
    engine::require_column_name(table, name);
    Section& section = sections.emplace_back(Section{name, table[name]});
    if (std::ranges::count(engine::face_names(grid), name) != 0)
      section.table.fail("has the name of a face; rename it");
    section.table.allow({"slice", "region"});
    const config::Value slice = section.table["slice"];
    slice.allow(grid.dimensions == 3 ? config::Names{"x", "y", "z"} : config::Names{"x", "y"});
    if (slice.names().size() != 1) slice.fail("must name one plane, such as { x = 0.5 }");
    const config::Value plane = slice[slice.names().front()];
    section.axis = slice.names().front().front() - 'x';
    section.position = plane.number();
    const double low = grid.origin[section.axis];
    const double high = low + grid.cells[section.axis] * grid.spacing;
    const double slack = 1e-3 * grid.spacing;
    if (section.position < low - slack || section.position > high + slack)
      plane.fail(fmt::format("lies outside the box; give it a value from {:.6g} to {:.6g}", low, high));
    if (section.table["region"].exists())
      section.region = geometry::read_region(section.table["region"], grid, section.axis);
  }
  return sections;
}

}  // namespace slipstream::flow
