#include "sim/report/description.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "sim/report/report.hpp"

namespace slipstream::report {

Json describe_model(const engine::RunSetup& setup) {
  Json units = Json::object();
  for (const engine::Quantity& quantity : setup.model().quantities)
    units[quantity.description.name] = quantity.description.units;
  for (const engine::Surface& surface : setup.model().surfaces) {
    for (const io::Field& field : surface.fields) units[field.name] = field.units;
  }
  const auto model = std::get<std::string>(setup.input().document.root()["model"].number_or_text());
  return {{"model", boost::to_lower_copy(model)},
          {"dimensions", setup.input().grid.dimensions},
          {"units", units}};
}

std::string describe_run(const engine::RunSetup& setup, const engine::Warnings& warnings) {
  const engine::Grid& grid = setup.input().grid;
  Json json = describe_model(setup);
  json["grid"] = std::vector(grid.cells.begin(), grid.cells.begin() + grid.dimensions);
  json["cells"] = engine::count_cells(setup.model().subgrids);
  json["spacing"] = grid.spacing;
  json["levels"] = 1 + setup.model().subgrids.back().level;
  json["time_step"] = setup.model().clock.time_step;
  json["last_step"] = setup.model().clock.steps;
  if (const auto& average = setup.input().average) json["average_start"] = average->schedule.first;
  json["warnings"] = warnings;
  for (const auto& [column, unit] : setup.model().main_results)
    json["main_results"].push_back({column, unit});
  for (const engine::Column& column : setup.model().columns) {
    if (!column.has_mean) json["without_mean"].push_back(column.name);
  }
  return to_text(json);
}

std::string to_text(const Json& json) {
  // A message may hold a path that is not UTF-8.
  return boost::replace_all_copy(json.dump(-1, ' ', true, Json::error_handler_t::replace), "<", "\\u003c");
}

}  // namespace slipstream::report
