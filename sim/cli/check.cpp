// `slipstream check`: validates a case and describes its run, without running it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "gpu/cpu/host_memory.hpp"
#include "io/results.hpp"
#include "sim/cli/check_file.hpp"
#include "sim/engine/devices/memory_plan.hpp"
#include "sim/report/view_script.hpp"
#include "sim/runner/loading.hpp"
#include "sim/runner/output_folder.hpp"

namespace slipstream::cli {
namespace {

using engine::Detail;
using engine::RunSetup;
using Json = nlohmann::ordered_json;

/// Voxelising the bodies takes a few bytes per cell, so a grid that is too large gets only an estimate.
Detail affordable_detail(const RunSetup& setup) {
  constexpr std::int64_t max_cells = 2'000'000'000;
  const std::int64_t cells = engine::count_cells(setup.model().subgrids);
  return cells <= max_cells && 6 * static_cast<std::size_t>(cells) < gpu::cpu::available_host_bytes()
             ? Detail::full
             : Detail::estimate;
}

/// Falls back to the CPU if the devices cannot be opened, so that a busy machine can still check a case.
gpu::Devices devices_for(RunSetup& setup) {
  try {
    return engine::open_devices(setup, {}, &setup.context.warnings);
  } catch (const gpu::DeviceFailure& error) {
    setup.context.warnings.push_back(fmt::format("this machine cannot run it now: {}", error.what()));
    gpu::Devices cpu;
    cpu.push_back(gpu::cpu::open_device());
    return cpu;
  }
}

void write_voxels(const io::Folder& folder, RunSetup& setup) {
  const engine::Grid& grid = setup.input().grid;
  engine::Output voxels = engine::output_of("voxels", grid, {grid.box()});
  voxels.series.fields = {{"solid", 1, "1"}};
  io::SeriesFiles files(folder, voxels.series);
  for (int layer = 0; layer < voxels.parts(1); ++layer) {
    const engine::Box part = voxels.part(layer, 1);
    std::vector<float> values(part.cells());
    if (!setup.context.report.solid.empty())
      std::ranges::copy(setup.context.report.solid.subspan(grid.number(part.low), values.size()),
                        values.begin());
    files.encoder->write({&files.series, {}, part.low, part.high, {std::as_bytes(std::span(values))}});
  }
  files.publisher.sync();
  try {
    report::write_view_script(folder, setup, {voxels});
  } catch (const std::exception& error) {
    setup.context.warnings.emplace_back(error.what());
  }
}

Json describe_boxes(const engine::Subgrids& subgrids) {
  Json boxes = Json::array();
  for (const engine::Subgrid& box : std::span(subgrids).subspan(1)) {
    Json& entry = boxes.emplace_back(Json{{"level", box.level}, {"spacing", box.grid.spacing}});
    for (int axis = 0; axis < box.grid.dimensions; ++axis) {
      entry["grid"].push_back(box.interior.extent(axis));
      // Adding the origin's size and taking it away again turns a rounding error beside 0 into 0.
      const auto place = [&](int cell) {
        const double margin = 1024 * std::abs(box.grid.origin[axis]);
        return box.grid.origin[axis] + cell * box.grid.spacing + margin - margin;
      };
      entry["min"].push_back(place(box.interior.low[axis]));
      entry["max"].push_back(place(box.interior.high[axis]));
    }
  }
  return boxes;
}

Json describe_case(const RunSetup& setup, const gpu::Devices& devices, Detail detail) {
  const engine::Grid& grid = setup.input().grid;
  const engine::Clock& clock = setup.model().clock;
  std::int64_t frames = 0;
  double output_bytes = 0;
  for (const engine::Output& output : setup.input().outputs) {
    frames += output.schedule.count(clock.steps);
    output_bytes += static_cast<double>(output.schedule.count(clock.steps)) *
                    static_cast<double>(output.series.bytes_of_all_boxes());
  }
  const int steps_per_pass = engine::choose_steps_per_pass(setup, devices);
  Json json{
      {"cells", engine::count_cells(setup.model().subgrids)},
      {"grid", std::vector(grid.cells.begin(), grid.cells.begin() + grid.dimensions)},
      {"spacing", grid.spacing},
      {"levels", 1 + setup.model().subgrids.back().level},
      {"cell_updates_per_step", engine::count_updates(setup.model().subgrids)},
      {"refined_boxes", describe_boxes(setup.model().subgrids)},
      {"time_step", clock.time_step},
      {"steps", clock.steps},
      {"steps_per_pass", steps_per_pass},
      {"devices", engine::describe(devices)},
      {"bytes_per_device", engine::bytes_per_device(setup, static_cast<int>(devices.size()), steps_per_pass)},
      {"frames", frames},
      {"output_bytes", static_cast<std::uint64_t>(std::min(output_bytes, 1e19))},
      {"checkpoint_bytes", setup.input().checkpoints.output.series.bytes_of_all_boxes()},
      {"estimated", detail == Detail::estimate},
      {"bodies", Json::object()}};
  for (const engine::SetupReport::Metric& figure : setup.context.report.metrics)
    json[figure.key] = figure.value;
  for (const engine::SetupReport::Opening& opening : setup.context.report.openings)
    json["openings"][opening.name] = {{"area", opening.area}, {"cells", opening.cells}};
  for (const engine::SetupReport::Body& body : setup.context.report.bodies) {
    json["bodies"][body.name] = {{"solid_cells", body.solid_cells},
                                 {"volume", body.volume},
                                 {"cells_across", body.cells_across},
                                 {"triangles", body.triangles},
                                 {"open_edges", body.open_edges},
                                 {"shared_edges", body.shared_edges},
                                 {"flipped_triangles", body.flipped_triangles}};
    if (!body.front) continue;
    const auto [axis, area, blockage] = body.front();
    json["bodies"][body.name].update({{"frontal_area", area},
                                      {"frontal_axis", std::string(1, engine::axis_names[axis])},
                                      {"blockage", blockage}});
  }
  return json;
}

/// Warns if the computer has too little memory or disk space. These are not faults of the case.
void warn_of_room(RunSetup& setup, const gpu::Devices& devices, std::uintmax_t output_bytes, Detail detail) {
  try {
    engine::plan_memory(setup, devices);
  } catch (const engine::GridTooLarge& error) {
    setup.context.warnings.push_back(fmt::format("this machine cannot run it: {}", error.what()));
  }
  if (detail == Detail::estimate) {
    setup.context.warnings.emplace_back(
        "the grid is too large to lay out here, so any bodies' cells are estimated, and thin walls, probes "
        "and the way through are not checked");
  }
  std::error_code unknown;  // If the query fails, the free space counts as unlimited.
  if (const std::uintmax_t free = std::filesystem::space(".", unknown).available; output_bytes > free) {
    setup.context.warnings.push_back(
        fmt::format("the frames take {}, and this disk has {} free; write fewer frames or fields, or use "
                    "--out on another disk",
                    engine::in_units(output_bytes), engine::in_units(free)));
  }
}

void print(const RunSetup& setup, const Json& json, std::ostream& out) {
  const auto line = [&](std::string_view label, const std::string& text) {
    out << fmt::format("{:<22}{}\n", label, text);
  };
  const engine::Clock& clock = setup.model().clock;
  line("Grid", fmt::format("{} cells of {:g} m", describe(setup.input().grid), setup.input().grid.spacing));
  for (const Json& box : json["refined_boxes"]) {
    line("Level " + box["level"].dump(),
         fmt::format("{} cells of {:g} m, from ({:g}) to ({:g}) m",
                     fmt::join(box["grid"].get<std::vector<int>>(), " x "), box["spacing"].get<double>(),
                     fmt::join(box["min"].get<std::vector<double>>(), ", "),
                     fmt::join(box["max"].get<std::vector<double>>(), ", ")));
  }
  line("Time", fmt::format("{} steps of {:g} s, to {:g} s", clock.steps, clock.time_step,
                           clock.stamp(clock.steps).time));
  if (json["steps_per_pass"] > 1) line("Steps in a pass", json["steps_per_pass"].dump());
  for (const engine::SetupReport::Metric& figure : setup.context.report.metrics)
    line(figure.label, fmt::format("{:.5g}", figure.value));
  for (const engine::SetupReport::Opening& opening : setup.context.report.openings) {
    line("Opening " + opening.name + ' ',
         fmt::format("{:.5g} {}, in {} cells", opening.area, setup.input().grid.dimensions == 3 ? "m^2" : "m",
                     opening.cells));
  }
  line("Memory", fmt::format("{} on {}", engine::in_units(json["bytes_per_device"]),
                             fmt::join(json["devices"].get<config::Names>(), ", and on ")));
  line("Disk", fmt::format("{} in {} frames, before any compression; {} a checkpoint",
                           engine::in_units(json["output_bytes"]), json["frames"].get<std::int64_t>(),
                           engine::in_units(json["checkpoint_bytes"])));
  for (const engine::SetupReport::Body& body : setup.context.report.bodies) {
    line("Body " + body.name + ' ',
         fmt::format("{:.3g} cells across; {} solid cells, {:.5g} m^{}", body.cells_across, body.solid_cells,
                     json["bodies"][body.name]["volume"].get<double>(), setup.input().grid.dimensions));
    if (const Json& own = json["bodies"][body.name]; own.contains("blockage")) {
      line("",
           fmt::format("a frontal area of {:.4g} {} along {}, which blocks {:.3g}% of the box",
                       own["frontal_area"].get<double>(), setup.input().grid.dimensions == 3 ? "m^2" : "m",
                       own["frontal_axis"].get<std::string>(), 100 * own["blockage"].get<double>()));
    }
    if (body.triangles == 0) continue;
    line("", fmt::format(
                 "{} triangles, {} of them turned round; {} open edges, {} between more than two triangles",
                 body.triangles, body.flipped_triangles, body.open_edges, body.shared_edges));
  }
}

}  // namespace

int check(const CheckOptions& options, const Console& console) {
  if (check_file(options, console)) return done;
  RunSetup setup = runner::load_case(options);
  const gpu::Devices devices = devices_for(setup);
  const Detail detail = affordable_detail(setup);
  if (detail == Detail::estimate && !options.folder.empty()) {
    engine::resolution_key(setup.input().document.root()["grid"])
        .fail("gives too many voxels to write here; leave out --out, or --set a larger grid.spacing");
  }
  setup.prepare(detail);
  Json json = describe_case(setup, devices, detail);
  warn_of_room(setup, devices, json["output_bytes"], detail);

  if (!options.folder.empty()) {
    const std::unique_ptr<io::FolderLock> lock = runner::lock_folder(options.folder);
    const io::Folder folder =
        runner::choose_folder(options.folder, {{io::Folder::Stream{"voxels"}}, runner::body_names(setup)});
    if (folder.holds_a_run())
      throw config::InputError(folder.root().string() + " holds the results of a run; choose another --out");
    folder.reset();
    write_voxels(folder, setup);
    runner::write_bodies(folder, setup);
    console.log << fmt::format("Open {} in ParaView\n", folder.index_file({"voxels"}).string());
    if (setup.model().is_refined())
      console.log
          << "It shows the bodies in the cells of level 0. The run has finer ones in its refined boxes\n";
  }
  json["warnings"] = setup.context.warnings;
  if (options.json) {
    console.out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    print(setup, json, console.out);
  }
  for (const std::string& warning : setup.context.warnings) console.log << "warning: " << warning << '\n';
  return done;
}

}  // namespace slipstream::cli
