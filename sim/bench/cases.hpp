// The cases that `slipstream bench` times. Each has an exact solution to be checked against.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "sim/engine/grid/grid.hpp"

namespace slipstream::bench {

struct Benchmark {
  std::string text;  ///< A case file, with no output streams.
  /// The exact first component of the model's first field at the end, and the error allowed along the line on
  /// which it is checked.
  std::function<double(const engine::Point&)> exact;
  double tolerance = 0;
  /// The line's ends, as shares of the box.
  engine::Point from{};
  engine::Point to{1, 1, 1};
  std::filesystem::path folder{};  ///< Where the files are that the case names.
};

/// A periodic cube or square full of vortices, which lose a quarter of their speed or more in `steps`.
Benchmark periodic_box(int dimensions, int side, std::int64_t steps);

/// A box of fixed walls with a sliding lid, before its boundary layer has felt the other walls.
Benchmark cavity(const engine::Index& cells, std::int64_t steps);

/// A square between two walls, in which a flow that starts at `speed` cells a step loses a quarter of that.
Benchmark channel(int side, std::int64_t steps, double speed);

/// A cube whose faces are held at 0, in which waves of temperature lose a quarter of their height.
Benchmark cooling_cube(int side, std::int64_t steps);

/// A sphere in a wind tunnel, with the Smagorinsky model and 100 probes. The sphere is a mesh of about
/// `facets` squared triangles, which is written into `folder`.
Benchmark tunnel(const engine::Index& cells, int facets, const std::filesystem::path& folder);

}  // namespace slipstream::bench
