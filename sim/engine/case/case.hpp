// A case, read and checked: everything that a run needs to know, apart from where it runs and writes.
#pragma once

#include <optional>

#include "config/document.hpp"
#include "gpu/timeline.hpp"
#include "io/results.hpp"
#include "sim/engine/case/average.hpp"
#include "sim/engine/case/guards.hpp"
#include "sim/engine/restart/metadata.hpp"

namespace slipstream::engine {

struct Checkpoints {
  Output output{};          ///< Its schedule has a period if they are due by the step.
  bool are_wanted = false;  ///< If not, only a run that is interrupted leaves one.
  std::optional<double> every_seconds{};
  int keep = 2;

  bool come_while_stepping() const { return output.schedule.period > 0 || every_seconds; }
};

/// Where a run begins.
struct RestartPoint {
  std::filesystem::path file{};       ///< A checkpoint; or none, for the initial state.
  std::vector<std::string> arrays{};  ///< Those of the file that are of use.
  RestartMetadata metadata{};

  bool is_resumed() const { return !file.empty(); }
};

struct IoSettings {
  bool synchronous = false;
  bool skip_when_full = false;
  int buffers = 2;
  std::optional<std::size_t> pinned_bytes;
};

/// It depends on the size of the state, and not on the split or the device.
struct BatchPolicy {
  int batch = 1;  ///< The most steps in one.
  int lag = 1;    ///< A run ends this many steps after it has become steady, diverged or tripped a guard.
  bool graphs = false;
};

/// The two halos of a seam that a host thread carries. Both are pinned.
struct HaloMessage {
  int side = 0;  ///< Of the slab: 0 for the low one.
  gpu::Span outgoing;
  gpu::Span incoming;
};

/// For benchmarks of the overlap.
struct HaloTrial {
  bool overlaps = true;  ///< Whether the interior runs while halos travel.
  /// If set, it stands in for the network, on the seam at which one process's periodic grid closes.
  std::function<void(std::span<HaloMessage>)> carry{};
};

struct Case {
  config::Document document;
  Grid grid{};
  Layout layout{};
  std::unique_ptr<Model> model{};
  Schedule monitor{};
  std::vector<Output> outputs{};  ///< None with io.mode = "off".
  std::optional<Average> average{};
  Checkpoints checkpoints{};
  IoSettings io{};
  std::optional<double> steady{};
  std::vector<Guard> guards{};
  BatchPolicy batching{};
  bool halos_through_host = false;
  HaloTrial halo_trial{};
  io::Communicator* comm = &io::Communicator::alone();
  bool traced = false;
  config::Settings settings{};  ///< All that a resumed run must have in common with the one before.
  RestartPoint restart{};
  std::optional<double> max_seconds{};  ///< Of wall time,
  double opened = gpu::now();           ///< which counts from here.
  Warnings warnings{};
  SetupReport report{};

  const ModelTraits& traits() const { return model->traits(); }
  /// On the storage axes. It does not depend on the partitions.
  Box slab_of(int rank) const { return layout.slab(rank, comm->size()); }
  /// Of one of this rank's partitions.
  Box slab(int index, int count) const { return slab_of(comm->rank()).split(2, index, count); }
  /// This rank's share of a stream.
  Output own(const Output& output) const { return output.within(layout.to_grid(slab_of(comm->rank()))); }
  /// Of a monitor row, after the step and the time.
  config::Names columns() const;
  io::Results::Plan results_plan() const;
  /// Call it once before a run, best when the grid is known to fit. Throws InputError.
  void prepare(Detail detail = Detail::full) { report = model->prepare(detail, warnings); }
};

/// The settings of a case, as far as it has been read.
config::Settings settings_so_far(const config::Document& document, const std::vector<ModelType>& models);

/// Throws InputError. It touches no device, and writes nothing.
Case read_case(const config::Document& document, const std::vector<ModelType>& models);

}  // namespace slipstream::engine
