#include "sim/report/view_script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/report/description.hpp"
#include "sim/report/templates.hpp"

namespace slipstream::report {
namespace {

Json describe_stream(const io::Folder& folder, const io::Series& series) {
  Json stream{{"name", series.name},
              {"file", folder.index_file({series.name, series.format}).filename().string()}};
  if (series.surface) {
    stream["kind"] = "surface";
    return stream;
  }
  stream["kind"] = series.format == io::Format::vtp ? "isosurface" : "cells";
  stream["points"] = series.points;
  stream["is_refined"] = !series.refined.empty();
  stream["is_rounded"] =
      std::ranges::any_of(series.fields, [](const io::Field& field) { return field.tolerance.has_value(); });
  for (const io::Field& field : series.fields) stream["fields"].push_back(field.name);
  return stream;
}

/// Lists where a body is at the frames of the streams, or at evenly spread steps if those are too many.
Json describe_motion(const engine::SetupReport::Body& body, const engine::Clock& clock,
                     const std::vector<engine::Output>& outputs) {
  constexpr std::int64_t max_frames = 5000;
  std::set<std::int64_t> steps;
  // A run may end early, with a frame at any step.
  for (std::int64_t part = 0; part <= max_frames / 10; ++part)
    steps.insert(clock.steps * part / (max_frames / 10));
  for (const engine::Output& output : outputs) {
    const engine::Schedule& schedule = output.schedule;
    if (output.series.format == io::Format::png || schedule.period == 0) continue;
    const double period = std::max(schedule.period, static_cast<double>(clock.steps) / max_frames);
    for (int frame = 0; frame * period <= static_cast<double>(clock.steps); ++frame)
      steps.insert(std::llround(frame * period));
  }
  const engine::SetupReport::Place start = body.place_at(0);
  std::string rows;  // As text, the table takes one line of the script.
  for (const std::int64_t step : steps) {
    const engine::SetupReport::Place place = body.place_at(step);
    rows += fmt::format("{:.9g} {:.9g} {:.7g} ", clock.stamp(step).time, place.radians,
                        fmt::join(place.shift, " "));
  }
  return {{"centre", start.centre}, {"axis", start.axis}, {"rows", rows}};
}

void write(const io::Folder& folder, const engine::Grid& grid, Json scene) {
  for (int axis = 0; axis < 3; ++axis) {
    const double low = axis < grid.dimensions ? grid.origin[axis] : -grid.spacing / 2;
    scene["box"].push_back(low);
    scene["box"].push_back(low + grid.cells[axis] * grid.spacing);
  }
  const std::string text = scene.dump(2, ' ', true, Json::error_handler_t::replace);
  replace_generated_file(folder.view_file(), fill_template("view.py", {{"scene", text}}));
}

}  // namespace

void write_view_script(const io::Folder& folder, const engine::RunSetup& setup,
                       const std::vector<engine::Output>& outputs, const std::string& run) {
  const config::Value root = setup.input().document.root();
  Json scene = describe_model(setup);
  scene["run"] = run;
  scene["only_bodies_conduct"] = scene["model"] == "heat" && !root["heat"].exists();
  scene["bodies"] = scene["streams"] = scene["carried"] = scene["plumes"] = Json::array();
  for (std::size_t number = 1; number < setup.model().watched.size(); ++number) {
    const std::string& name = setup.model().watched[number].name;
    scene["carried"].push_back(name);
    if (root["scalar"][name]["points"].exists()) scene["plumes"].push_back(name);
  }
  scene["some_bodies_conduct"] = scene["model"] == "flow" &&
                                 std::ranges::any_of(setup.model().columns, [](const engine::Column& column) {
                                   return column.name.ends_with(".max_temperature");
                                 });
  for (const engine::SetupReport::Body& body : setup.context.report.bodies) {
    const config::Value inside = root["body"][body.name]["inside"];
    scene["bodies"].push_back(
        {{"name", body.name},
         {"file", folder.body_file(body.name).lexically_relative(folder.root()).string()},
         {"is_duct", inside.exists() && inside.choice({"solid", "fluid"}) == 1}});
    if (body.place_at) scene["bodies"].back()["motion"] = describe_motion(body, setup.model().clock, outputs);
  }
  for (const engine::Output& output : outputs) {
    if (output.series.format == io::Format::png) continue;
    scene["streams"].push_back(describe_stream(folder, output.series));
    if (output.series.surface) {
      scene["streams"].back()["body"] = setup.model().surfaces[output.sources.front().number].name;
      continue;
    }
    for (const io::Field& field : output.series.fields) scene["units"][field.name] = field.units;
  }
  write(folder, setup.input().grid, std::move(scene));
}

void write_view_script(const io::Folder& folder, const engine::Grid& grid, const io::Series& series) {
  Json scene{{"model", ""},
             {"dimensions", grid.dimensions},
             {"run", ""},
             {"only_bodies_conduct", false},
             {"some_bodies_conduct", false},
             {"carried", Json::array()},
             {"plumes", Json::array()},
             {"bodies", Json::array()},
             {"streams", Json::array({describe_stream(folder, series)})}};
  for (const io::Field& field : series.fields) scene["units"][field.name] = field.units;
  write(folder, grid, std::move(scene));
}

}  // namespace slipstream::report
