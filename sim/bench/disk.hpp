// How fast frames of a turbulent flow reach the disk, and what frequent slices cost.
#pragma once

#include <filesystem>

#include "sim/engine/devices/placement.hpp"

namespace slipstream::bench {

struct DiskFigures {
  /// Frames at every step, so that the disk sets the pace.
  struct Rate {
    double frames_a_second = 0;
    double frame_bytes = 0;  ///< On the disk.
  };

  std::string grid;
  std::vector<std::string> devices;
  double plain_bytes_a_second =
      0;  ///< Of one file that is written in large blocks and then synced, as by dd.
  Rate whole;
  Rate rounded;  ///< With keep_bits = 10.
  /// Stepping seconds with no frames, with a slice every 10 steps, and with whole frames too.
  double bare = 0;
  double sliced = 0;
  double beside = 0;
};

/// Throws if the flow, or a frame that is read back, is wrong. It works in a new folder inside `parent`.
/// It takes minutes, and calls `on_rates` half-way.
DiskFigures measure_disk(int side, const engine::Placement& placement, const std::filesystem::path& parent,
                         const std::function<void(const DiskFigures&)>& on_rates);

/// The process's resident bytes at the 100th and at the 1,000th frame of a run.
std::array<double, 2> measure_resident_memory(int side, const engine::Placement& placement,
                                              const std::filesystem::path& parent);

}  // namespace slipstream::bench
