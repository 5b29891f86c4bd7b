// Resumes a run from a checkpoint, and writes its final one. Checkpoints in between go through a FrameStream.
#pragma once

#include "io/hdf5/checkpoint_file.hpp"
#include "sim/engine/partition.hpp"

namespace slipstream::engine {

/// Throws an InputError that names the differences, unless a run with the `earlier` settings can continue
/// with those of `now`. A key that `now` lacks counts as a difference only if `now` is `complete`.
void require_same_settings(const config::Settings& earlier, const config::Settings& now, bool complete,
                           const std::string& place);

/// Makes the run start from a checkpoint of the same settings. Throws InputError if averages cannot continue.
void start_from(RunSetup& setup, const io::Path& file, const io::CheckpointContents& contents);

/// Fills the partitions from the case's checkpoint.
void restore(const RunSetup& setup, Partitions& partitions, const ProgressCallback& on_progress);

/// Passes the state at `step` to the sink in small parts, so that it needs hardly any memory. The partitions
/// must be idle.
void write_checkpoint_in_parts(const RunSetup& setup, Partitions& partitions, std::int64_t step,
                               io::Sink& sink);

}  // namespace slipstream::engine
