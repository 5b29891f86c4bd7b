// Timed runs, and the copy bandwidth that limits them.
#pragma once

#include <filesystem>

#include "sim/bench/cases.hpp"
#include "sim/engine/devices/placement.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/engine/stopwatch.hpp"

namespace slipstream::bench {

struct Measurement {
  engine::Outcome outcome;
  double geometry_seconds = 0;  ///< To read the case and its meshes, and lay the bodies on the grid.
  double start_seconds = 0;     ///< To then fill the devices' tables and their state.
  std::int64_t triangles = 0;
  std::string grid;
  std::vector<std::string> devices;
  double state_bytes_a_cell = 0;    ///< In memory, ghost planes and padding included.
  double moved_bytes_a_cell = 0;    ///< The least that a step can read and write.
  double copy_bytes_a_second = 0;   ///< Read plus written, on all the devices together.
  double error = 0;                 ///< As a share of the tolerance.
  std::uint32_t checksum = 0;       ///< Of the values that were checked.
  std::vector<io::Track> tracks{};  ///< If the case is traced.
};

struct Frames {
  std::int64_t every_steps = 0;
  bool synchronous = false;
  /// They are written into a new folder in here, which is then removed.
  std::filesystem::path parent;
};

/// How a benchmark is run. Nothing is written unless `frames` asks for it.
struct Variant {
  std::optional<Frames> frames{};
  std::vector<std::string> overrides{};
  std::function<void(engine::Case&)> adjust{};
  engine::RunContext context{};
};

engine::RunSetup read_benchmark(const Benchmark& benchmark, const Variant& variant);

/// A benchmark that is set up in the engine.
class Trial {
 public:
  Trial(Benchmark benchmark, const engine::Placement& placement, Variant variant);

  /// Throws if the run fails, or its last frame is not the exact solution.
  Measurement run();

 private:
  Benchmark benchmark_;
  Variant variant_;
  engine::Stopwatch reading_;
  engine::RunSetup setup_;
  std::optional<engine::Simulation> simulation_;
  Measurement result_;
};

inline Measurement measure(const Benchmark& benchmark, const engine::Placement& placement,
                           const Variant& variant = {}) {
  return Trial(benchmark, placement, variant).run();
}

/// Of two ways of running one case.
void require_same(bool same);

/// The overrides that make a box so many times as long along the axis that it is split across.
std::vector<std::string> lengthening(const engine::RunSetup& setup, int factor);

/// Whether a benchmark would be run on GPUs.
bool runs_on_gpu(const engine::Placement& placement);

}  // namespace slipstream::bench
