#include "sim/cli/scale_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/render/chart.hpp"
#include "io/text/csv.hpp"
#include "sim/cli/commit.hpp"

namespace slipstream::cli {
namespace {

using bench::ScalingPoint;

/// The baseline is the smallest count with the same output. Speeds are totals, so weak scaling works too.
double efficiency(const Study& study, const ScalingPoint& point) {
  const ScalingPoint& first = *std::ranges::find(study.points, point.has_output, &ScalingPoint::has_output);
  return point.speed() / point.count / (first.speed() / first.count);
}

bool has_shared_points(const Study& study) {
  return std::ranges::any_of(study.points, &ScalingPoint::shares_devices);
}

/// The title says "scaling" only if two or more counts ran without sharing a device.
std::string study_title(const Study& study) {
  if (!study_fault(study).empty()) return "Not valid: the runs gave different results";
  const bool scales = std::ranges::any_of(study.points, [&](const ScalingPoint& point) {
    return !point.shares_devices && point.count > study.points.front().count;
  });
  if (scales) return fmt::format("{} scaling of {}", study.is_weak ? "Weak" : "Strong", study.case_name);
  return fmt::format("Speed of {}{}", study.case_name,
                     has_shared_points(study) ? ", with partitions that share a device" : "");
}

std::vector<std::string> study_facts(const Study& study) {
  const ScalingPoint& first = study.points.front();
  const ScalingPoint& last = study.points.back();
  return {
      fmt::format("{} cells{}, {} steps; the median of {} after a warm-up", first.grid,
                  study.is_weak ? fmt::format(" at a count of {}", first.count) : "", first.steps,
                  first.speeds.size() == 1 ? "1 run" : fmt::format("{} runs", first.speeds.size())),
      fmt::format("With output: {} frames, {:.1f} MB at a count of {}", last.frames,
                  static_cast<double>(last.bytes) / 1e6, last.count),
      fmt::format("The whole case has {} steps, and takes {:.3g} device hours at a count of {}{}",
                  last.case_steps, last.device_hours(), last.count, last.has_output ? ", with output" : ""),
      "Machine: " + study.machine,
      "Links: " + study.links,
      fmt::format("Slipstream {}, commit {}", SLIPSTREAM_VERSION, commit())};
}

}  // namespace

std::string study_fault(const Study& study) {
  for (const ScalingPoint& point : study.points) {
    const ScalingPoint& first = *std::ranges::find(study.points, point.cells, &ScalingPoint::cells);
    if (point.checksum == first.checksum) continue;
    return fmt::format(
        "counts {} and {} gave different results, so these speeds must not be used; the devices differ in "
        "kind, or one of them or a link is faulty",
        first.count, point.count);
  }
  return {};
}

std::string study_table(const Study& study) {
  std::string text = study_title(study) + '\n';
  for (const std::string& fact : study_facts(study)) text += fact + '\n';
  text +=
      "\ncount  ranks  nodes  output    Mcell/s  spread  efficiency  device hours   interior      edges  "
      "halo wait     writer  checksum\n";
  for (const ScalingPoint& point : study.points) {
    text += fmt::format(
        "{:>5}  {:>5}  {:>5}  {:<6} {:>10.1f} {:>7} {:>11} {:>13.3g} {:>8.4f} s {:>8.4f} s {:>8.4f} s "
        "{:>8.4f} s  {:08x}\n",
        point.count, point.ranks, point.nodes, point.has_output ? "on" : "off", point.speed(),
        point.speeds.size() == 1 ? "-" : fmt::format("{:.1f}%", 100 * point.spread()),
        point.shares_devices ? "shared" : fmt::format("{:.1f}%", 100 * efficiency(study, point)),
        point.device_hours(), point.times.interior, point.times.edges, point.times.halo_wait,
        point.stall_seconds, point.checksum);
  }
  if (has_shared_points(study))
    text += "shared: these partitions share a device, so they show only what the split costs\n";
  return text;
}

std::string study_csv(const Study& study) {
  using fmt::to_string;
  std::string text = io::csv_line({"count",          "output",
                                   "cells",          "mcells_per_second",
                                   "efficiency",     "checksum",
                                   "shared_devices", "interior_seconds",
                                   "edge_seconds",   "halo_wait_seconds",
                                   "stall_seconds",  "spread",
                                   "repeats",        "steps",
                                   "frames",         "bytes",
                                   "mode",           "case",
                                   "machine",        "links",
                                   "version",        "commit",
                                   "ranks",          "nodes",
                                   "device_hours"});
  for (const ScalingPoint& point : study.points) {
    text += io::csv_line({to_string(point.count),
                          point.has_output ? "on" : "off",
                          to_string(point.cells),
                          to_string(point.speed()),
                          to_string(efficiency(study, point)),
                          fmt::format("0x{:08x}", point.checksum),
                          to_string(point.shares_devices),
                          to_string(point.times.interior),
                          to_string(point.times.edges),
                          to_string(point.times.halo_wait),
                          to_string(point.stall_seconds),
                          to_string(point.spread()),
                          to_string(point.speeds.size()),
                          to_string(point.steps),
                          to_string(point.frames),
                          to_string(point.bytes),
                          study.is_weak ? "weak" : "strong",
                          study.case_name,
                          study.machine,
                          study.links,
                          SLIPSTREAM_VERSION,
                          commit(),
                          to_string(point.ranks),
                          to_string(point.nodes),
                          to_string(point.device_hours())});
  }
  return text;
}

std::string study_svg(const Study& study) {
  io::Chart chart{study_title(study),
                  has_shared_points(study) ? "Partitions" : "Devices",
                  "Million cell updates a second",
                  {{"Without output"}, {"With output"}},
                  study_facts(study)};
  io::Chart::Line ideal{.label = "Ideal", .is_guide = true};
  for (const ScalingPoint& point : study.points) {
    const double count = point.count;
    chart.lines[point.has_output ? 1 : 0].points.push_back(
        {count, point.speed(), point.speeds.front(), point.speeds.back(), point.shares_devices,
         point.shares_devices || point.has_output ? ""
                                                  : fmt::format("{:.0f}%", 100 * efficiency(study, point))});
    if (!point.has_output && !point.shares_devices)
      ideal.points.push_back({count, point.speed() / efficiency(study, point)});
  }
  chart.notes.insert(chart.notes.begin(),
                     "Bars: the slowest and the fastest run. Percentages: the efficiency without output");
  if (ideal.points.size() > 1) chart.lines.push_back(ideal);
  if (has_shared_points(study))
    chart.notes.insert(chart.notes.begin(),
                       "Hollow marks: partitions share a device, so they show only what the split costs");
  return io::to_svg(chart);
}

}  // namespace slipstream::cli
