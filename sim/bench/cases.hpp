// The cases that `slipstream bench` times. Each has an exact solution to be checked against.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "sim/engine/grid/grid.hpp"

namespace slipstream::bench {

struct Benchmark {
  std::string text;  ///< A case file, with no output streams.
  /// `exact` gives the final value of the first component of `field`. The result is compared
  /// with it along a line, and may differ by `tolerance`.
  std::function<double(const engine::Point&)> exact;
  double tolerance = 0;
  /// The two ends of that line, as fractions of the box's size.
  engine::Point from{};
  engine::Point to{1, 1, 1};
  std::filesystem::path folder{};  ///< The folder of the files that the case names.
  std::string field = "velocity";
};

/// A periodic cube or square full of vortices, which lose a quarter of their speed or more in `steps`.
Benchmark periodic_box(int dimensions, int side, std::int64_t steps);

/// A box of fixed walls with a sliding lid, before its boundary layer has felt the other walls.
Benchmark cavity(const engine::Index& cells, std::int64_t steps);

/// A square between two walls. The flow starts at `speed` cells per step, and loses a quarter of that speed.
Benchmark channel(int side, std::int64_t steps, double speed);

/// A cube whose faces are held at 0, in which temperature waves lose a quarter of their amplitude.
Benchmark cooling_cube(int side, std::int64_t steps);

/// A sphere in a wind tunnel, with the Smagorinsky model and 100 probes. The sphere is a mesh of about
/// `facets` squared triangles, which is written into `folder`.
Benchmark tunnel(const engine::Index& cells, int facets, const std::filesystem::path& folder);

/// A uniform stream through a periodic cube. It may carry waves of temperature, which lose a quarter of their
/// amplitude.
Benchmark uniform_stream(int side, std::int64_t steps, bool has_temperature);

/// Holds the sphere of a `tunnel` at a higher temperature. The buoyancy is too weak to disturb the flow ahead
/// of it.
Benchmark with_hot_sphere(Benchmark tunnel);

/// The start of the example `stirred_tank`, without its dye and its streams. The fluid is so viscous that the
/// layer around the shaft is resolved.
Benchmark stirred_tank(int side, std::int64_t steps);

}  // namespace slipstream::bench
