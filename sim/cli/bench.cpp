// `slipstream bench`: runs the benchmarks and prints the figures that docs/reference/performance.md explains.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <ostream>

#include "config/error.hpp"
#include "io/files/atomic_file.hpp"
#include "sim/bench/disk.hpp"
#include "sim/bench/halos.hpp"
#include "sim/bench/output.hpp"
#include "sim/bench/waits.hpp"
#include "sim/cli/commands.hpp"
#include "sim/engine/devices/memory_plan.hpp"
#include "sim/runner/job.hpp"

namespace slipstream::cli {
namespace {

using bench::Measurement;
using Json = nlohmann::ordered_json;

class Suite {
 public:
  Suite(const BenchOptions& options, std::ostream& text)
      : options_(options), text_(text), on_gpu_(bench::runs_on_gpu(options.placement)) {}

  /// Lists the benchmarks in the order in which the whole suite runs them.
  static const auto& table() {
    static const std::vector<std::pair<std::string, Json (Suite::*)() const>> entries{
        {"box256", &Suite::time_box},      {"box512", &Suite::time_large_box},
        {"cavity", &Suite::time_cavity},   {"plane", &Suite::time_plane},
        {"tunnel", &Suite::time_tunnel},   {"output", &Suite::time_output},
        {"disk", &Suite::time_disk},       {"heat", &Suite::time_heat},
        {"watch", &Suite::time_watching},  {"small", &Suite::time_small_case},
        {"seams", &Suite::time_split},     {"launches", &Suite::time_launches},
        {"overlap", &Suite::time_overlap}, {"carried", &Suite::time_carried_heat},
        {"tank", &Suite::time_tank},
    };
    return entries;
  }

  Json run(const std::string& name) const {
    const auto entry = std::ranges::find(table(), name, [](const auto& pair) { return pair.first; });
    return std::invoke(entry->second, this);
  }

 private:
  int side(int cells) const { return cells / options_.shrink; }
  std::int64_t usual_steps() const { return on_gpu_ ? 2000 : 60; }

  bench::Benchmark large_box() const { return bench::periodic_box(3, side(512), on_gpu_ ? 500 : 60); }

  Json time_step(const std::string& name, const bench::Benchmark& benchmark) const {
    return show_step(name, bench::measure(benchmark, options_.placement));
  }

  Json time_box() const { return time_step("box256", bench::periodic_box(3, side(256), usual_steps())); }
  Json time_large_box() const { return time_step("box512", large_box()); }
  Json time_plane() const { return time_step("plane", bench::periodic_box(2, side(4096), usual_steps())); }
  Json time_cavity() const {
    return time_step("cavity", bench::cavity({side(500), side(300), side(250)}, usual_steps()));
  }

  Json time_tank() const {
    return time_step("tank", bench::stirred_tank(std::max(side(384), 48), on_gpu_ ? 500 : 60));
  }

  Json show_step(const std::string& name, const Measurement& run) const {
    const double speed = run.outcome.mcells_per_second;
    const double limit = run.copy_bytes_a_second / run.moved_bytes_a_cell / 1e6;
    text_ << fmt::format(
                 "{}: {} cells on {}\n  {:.0f} Mcell/s: {:.0f}% of the {:.0f} that copying at {:.0f} GB/s "
                 "allows with {} a pass; {:.1f} bytes a cell in memory",
                 name, run.grid, fmt::join(run.devices, ", "), speed, 100 * speed / limit, limit,
                 run.copy_bytes_a_second / 1e9,
                 run.steps_per_pass == 1 ? "1 step" : fmt::format("{} steps", run.steps_per_pass),
                 run.state_bytes_a_cell)
          << std::endl;
    return {{"grid", run.grid},
            {"devices", run.devices},
            {"steps", run.outcome.reached.step},
            {"steps_per_pass", run.steps_per_pass},
            {"mcells_per_second", speed},
            {"copy_bytes_per_second", run.copy_bytes_a_second},
            {"limit_mcells_per_second", limit},
            {"share_of_limit", speed / limit},
            {"bytes_per_cell", run.state_bytes_a_cell},
            {"error_over_tolerance", run.error}};
  }

  Json time_tunnel() const {
    const io::TemporaryFolder folder;
    const Measurement run = bench::measure(
        bench::tunnel({side(1024), side(384), side(384)}, 2 * side(502), folder.path()), options_.placement);
    Json json = show_step("tunnel", run);
    const double share = run.outcome.mcells_per_second /
                         bench::measure(large_box(), options_.placement).outcome.mcells_per_second;
    text_ << fmt::format(
                 "  {:.0f}% of the empty box512; {} triangles were on the grid in {:.1f} s, and the devices "
                 "ready {:.1f} s later",
                 100 * share, run.triangles, run.geometry_seconds, run.start_seconds)
          << std::endl;
    json.update({{"share_of_empty_box", share},
                 {"triangles", run.triangles},
                 {"geometry_seconds", run.geometry_seconds},
                 {"start_seconds", run.start_seconds}});
    return json;
  }

  Json time_heat() const {
    Json json;
    for (const std::string precision : {"single", "double"}) {
      json[precision] =
          show_step("heat, " + precision,
                    bench::measure(bench::cooling_cube(side(512), usual_steps()), options_.placement,
                                   {.overrides = {"run.precision=" + precision}}));
    }
    return json;
  }

  Json time_carried_heat() const {
    const auto compare = [&](const std::string& name, const bench::Benchmark& without,
                             const bench::Benchmark& with) {
      const Measurement plain = bench::measure(without, options_.placement);
      const Measurement carried = bench::measure(with, options_.placement);
      Json json = show_step(name, carried);
      const double share = carried.outcome.mcells_per_second / plain.outcome.mcells_per_second;
      const double bytes = carried.state_bytes_a_cell - plain.state_bytes_a_cell;
      text_ << fmt::format("  {:.0f}% of the same flow without a temperature, for {:.1f} more bytes a cell",
                           100 * share, bytes)
            << std::endl;
      json.update({{"share_of_plain_flow", share}, {"added_bytes_per_cell", bytes}});
      return json;
    };
    const std::int64_t steps = on_gpu_ ? 500 : 60;
    const io::TemporaryFolder folder;
    const bench::Benchmark tunnel =
        bench::tunnel({side(1024), side(384), side(384)}, 2 * side(502), folder.path());
    return {{"box", compare("carried, box", bench::uniform_stream(side(512), steps, false),
                            bench::uniform_stream(side(512), steps, true))},
            {"tunnel", compare("carried, tunnel", tunnel, bench::with_hot_sphere(tunnel))}};
  }

  Json time_watching() const {
    const bench::Watching run =
        bench::measure_watching(side(256), on_gpu_ ? 5000 : 200, options_.placement, options_.folder);
    const double bare = run.bare.outcome.stepping_seconds;
    Json json = show_step("watch", run.bare);
    const auto show = [&](const char* key, const char* label, double seconds) {
      text_ << fmt::format("  {:+.2f}% with {}", 100 * (seconds / bare - 1), label) << std::endl;
      json[key] = seconds / bare - 1;
    };
    show("defaults_cost", "progress, monitor and residual", run.defaults);
    show("guard_cost", "a guard too", run.guarded);
    show("frames_cost", "frames alone", run.bare_draining);
    show("defaults_draining_cost", "frames, progress, monitor and residual", run.defaults_draining);
    show("draining_cost", "frames, those and a guard", run.guarded_draining);
    show("averages_cost", "a time average of every tenth step alone", run.averaged);
    json["stepping_seconds"] = bare;
    json["stall_seconds"] = run.stall_seconds;
    return json;
  }

  /// `json` must have the number of steps.
  void show_microseconds(Json& json, const char* key, const std::string& label, double seconds) const {
    const double microseconds = 1e6 * seconds / json["steps"].get<double>();
    text_ << fmt::format("  {:8.2f} {}", microseconds, label) << std::endl;
    json["microseconds_per_step"][key] = microseconds;
  }

  Json time_small_case() const {
    const std::int64_t steps = on_gpu_ ? 50'000 : 2000;
    const bench::SmallCase run = bench::measure_small_case(side(128), steps, options_.placement);
    text_ << fmt::format("small: {} cells on {}, in microseconds a step\n", run.graphs.grid,
                         run.graphs.devices[0]);
    Json json{{"grid", run.graphs.grid}, {"devices", run.graphs.devices}, {"steps", steps}};
    const auto show = [&](const char* key, const char* label, double seconds) {
      show_microseconds(json, key, label, seconds);
    };
    show("graphs", "in graphs", run.graphs.outcome.stepping_seconds);
    show("launches", "launched one by one", run.launches);
    show("rows", "with a row every step", run.rows);
    show("blocking_rows", "with a blocking read every step", run.blocking);
    show("in_turn", "for 16 cases in turn", run.in_turn);
    show("side_by_side", "for 16 cases side by side", run.side_by_side);
    return json;
  }

  Json time_split() const {
    const bench::SplitFigures run =
        bench::measure_split(side(on_gpu_ ? 512 : 128), on_gpu_ ? 200 : 60, options_.placement);
    Json json = show_step("seams", run.whole);
    const double whole = run.whole.outcome.stepping_seconds;
    text_ << fmt::format(
                 "  {} partitions on that one device keep {:.1f}% of that, and {:.1f}% with halos through "
                 "the host\n"
                 "  the slowest step during a frame's copy then takes {:.2f} times the median, or {:.2f} "
                 "with the frame's packing",
                 bench::SplitFigures::partitions, 100 * whole / run.direct, 100 * whole / run.through_host,
                 run.worst.step, run.worst.with_packing)
          << std::endl;
    json.update({{"share_kept", whole / run.direct},
                 {"share_kept_through_host", whole / run.through_host},
                 {"worst_step_over_median", run.worst.step},
                 {"with_packing_over_median", run.worst.with_packing}});
    return json;
  }

  Json time_launches() const {
    const std::int64_t steps = on_gpu_ ? 20'000 : 200;
    const bench::LaunchFigures run =
        bench::measure_launches(std::max(side(64), 32), steps, options_.placement);
    text_ << fmt::format("launches: {} cells on {}, in microseconds a step\n", run.whole.grid,
                         run.whole.devices[0]);
    Json json{{"grid", run.whole.grid}, {"devices", run.whole.devices}, {"steps", steps}};
    show_microseconds(json, "whole", "in one partition", run.whole.outcome.stepping_seconds);
    show_microseconds(json, "split", fmt::format("in {} partitions", bench::SplitFigures::partitions),
                      run.split);
    show_microseconds(json, "split_without_graphs", "in those, launched one by one", run.without_graphs);
    return json;
  }

  Json time_overlap() const {
    const bench::OverlapFigures run =
        bench::measure_overlap(side(on_gpu_ ? 512 : 256), on_gpu_ ? 200 : 60, options_.placement);
    const double cost = run.delayed / run.prompt - 1;
    const double bare_cost = run.without_overlap / run.prompt - 1;
    text_ << fmt::format(
                 "overlap: delaying the halos by {:.2f} ms, half the interior's time, costs {:+.1f}%, and "
                 "{:+.1f}% without overlap",
                 1e3 * run.delay, 100 * cost, 100 * bare_cost)
          << std::endl;
    return {{"delay_seconds", run.delay},
            {"prompt_stepping_seconds", run.prompt},
            {"delay_cost", cost},
            {"delay_cost_without_overlap", bare_cost}};
  }

  Json time_output() const {
    const auto [interval, off, sync, async] =
        bench::measure_output(side(on_gpu_ ? 256 : 128), usual_steps(), options_.placement, options_.folder);
    text_ << fmt::format(
                 "output: {} cells on {}, a frame every {} steps\n  mode    stepping    stalled      drain",
                 off.grid, fmt::join(off.devices, ", "), interval)
          << std::endl;
    Json json{{"grid", off.grid},
              {"devices", off.devices},
              {"steps", off.outcome.reached.step},
              {"every_steps", interval}};
    const auto show = [&](const char* mode, const engine::Outcome& outcome, double drain) {
      text_ << fmt::format("  {:<6}{:>8.2f} s {:>8.2f} s {:>8.2f} s", mode, outcome.stepping_seconds,
                           outcome.stall_seconds, drain)
            << std::endl;
      json[mode] = {{"stepping_seconds", outcome.stepping_seconds},
                    {"stall_seconds", outcome.stall_seconds},
                    {"drain_seconds", drain}};
      return outcome.stepping_seconds + drain;
    };
    show("off", off.outcome, 0);  // With output off, draining only checks the result, so it counts as 0.
    const double sync_total = show("sync", sync, sync.drain_seconds);
    const double speed_up = sync_total / show("async", async, async.drain_seconds);
    const double cost = async.stepping_seconds / off.outcome.stepping_seconds - 1;
    text_ << fmt::format(
        "  async stepping takes {:+.1f}% beside no output; the whole run is {:.2f} times as fast as sync\n",
        100 * cost, speed_up);
    json["async_stepping_cost"] = cost;
    json["speed_up_over_sync"] = speed_up;
    return json;
  }

  static std::string describe_rate(const std::string& name, const bench::DiskFigures::Rate& rate,
                                   const bench::DiskFigures::Rate& whole) {
    return fmt::format(
        "  {:.3g} {}: {:.3g} times as often, {:.3g} times smaller, {:.3g} ms on the device, {:.2g} cores\n",
        rate.frames_a_second, name, rate.frames_a_second / whole.frames_a_second,
        whole.frame_bytes / rate.frame_bytes, 1e3 * rate.device_seconds, rate.host_cores);
  }

  Json time_disk() const {
    const auto show_rates = [&](const bench::DiskFigures& run) {
      const double speed = run.whole.frames_a_second * run.whole.frame_bytes;
      text_ << fmt::format("disk: a turbulent flow in {} cells on {}\n", run.grid,
                           fmt::join(run.devices, ", "))
            << fmt::format(
                   "  {:.3g} frames a second, {:.0f} MB/s: {:.0f}% of the {:.0f} MB/s of a plain file with a "
                   "sync\n",
                   run.whole.frames_a_second, speed / 1e6, 100 * speed / run.plain_bytes_a_second,
                   run.plain_bytes_a_second / 1e6)
            << describe_rate("with keep_bits = 10", run.rounded, run.whole);
      for (std::size_t index = 0; index < run.within.size(); ++index) {
        text_ << describe_rate(
            fmt::format("within {:g}% of the range", 100 * bench::DiskFigures::tolerances[index]),
            run.within[index], run.whole);
      }
      text_ << fmt::format("  {:.3g} pictures of a slice a second\n", run.slices.frames_a_second)
            << fmt::format("  {:.3g} pictures in 3D a second, each {:.3g} ms on the device",
                           run.scenes.frames_a_second, 1e3 * run.scenes.device_seconds)
            << std::endl;
    };
    const bench::DiskFigures run =
        bench::measure_disk(side(on_gpu_ ? 512 : 128), options_.placement, options_.folder, show_rates);
    const auto [early, late] = bench::measure_resident_memory(side(64), options_.placement, options_.folder);
    text_
        << fmt::format(
               "  stepping takes {:+.2f}% with a slice every 10 steps, and {:+.2f}% with whole frames too\n",
               100 * (run.sliced / run.bare - 1), 100 * (run.beside / run.bare - 1))
        << fmt::format("  host memory grows by {:.2f} MB from frame 100 to frame 1,000 of a small grid",
                       (late - early) / 1e6)
        << std::endl;
    Json within = Json::array();
    for (const bench::DiskFigures::Rate& rate : run.within) {
      within.push_back({{"share_of_range", bench::DiskFigures::tolerances[within.size()]},
                        {"frames_per_second", rate.frames_a_second},
                        {"compression_ratio", run.whole.frame_bytes / rate.frame_bytes},
                        {"device_seconds", rate.device_seconds},
                        {"host_cores", rate.host_cores}});
    }
    return {{"grid", run.grid},
            {"devices", run.devices},
            {"plain_bytes_per_second", run.plain_bytes_a_second},
            {"bytes_per_second", run.whole.frames_a_second * run.whole.frame_bytes},
            {"frames_per_second", run.whole.frames_a_second},
            {"rounded_frames_per_second", run.rounded.frames_a_second},
            {"compression_ratio", run.whole.frame_bytes / run.rounded.frame_bytes},
            {"tolerances", within},
            {"slice_pictures_per_second", run.slices.frames_a_second},
            {"pictures_3d_per_second", run.scenes.frames_a_second},
            {"picture_3d_device_seconds", run.scenes.device_seconds},
            {"slice_cost", run.sliced / run.bare - 1},
            {"slice_and_frames_cost", run.beside / run.bare - 1},
            {"resident_growth_bytes", late - early}};
  }

  const BenchOptions& options_;
  std::ostream& text_;
  bool on_gpu_;
};

}  // namespace

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const auto& entry : Suite::table()) names.push_back(entry.first);
  return names;
}

int bench(const BenchOptions& options, const Console& console) {
  const config::Names all = benchmark_names();
  for (const std::string& name : options.names) {
    if (std::ranges::count(all, name) == 0) {
      throw config::InputError(
          fmt::format("there is no benchmark \"{}\"; {}", name, config::suggest(name, all)));
    }
  }
  engine::Warnings warnings;
  engine::each_device(options.placement, &warnings);
  console.log << runner::format_warnings(warnings, 0);
  const Suite suite(options, options.json ? console.log : console.out);
  Json results{{"version", SLIPSTREAM_VERSION}};
  for (const std::string& name : options.names.empty() ? all : options.names) {
    try {
      results[name] = suite.run(name);
    } catch (const engine::GridTooLarge& error) {
      if (!options.names.empty()) throw;
      console.log << fmt::format(
          "{}: skipped, since it does not fit into memory; --shrink 2 makes it smaller\n", name);
      results[name] = {{"skipped", error.what()}};
    }
  }
  if (options.json) console.out << results.dump(2) << '\n';
  return done;
}

}  // namespace slipstream::cli
