// Taking a run over from a checkpoint, and leaving one at its end. Those in between go through a FrameStream.
#pragma once

#include "io/hdf5/checkpoint_file.hpp"
#include "sim/engine/partition.hpp"

namespace slipstream::engine {

/// Throws InputError that names the difference, unless a run with the `earlier` settings can go on with
/// these. Keys that `now` lacks count only if it is `complete`.
void require_same_settings(const config::Settings& earlier, const config::Settings& now, bool complete,
                           const std::string& place);

/// Makes the case start from a checkpoint of the same settings. Throws InputError if its averages cannot go
/// on.
void start_from(RunSetup& setup, const io::Path& file, const io::CheckpointContents& contents);

/// Fills the partitions from the case's checkpoint.
void restore(const RunSetup& setup, Partitions& partitions, const ProgressCallback& on_progress);

/// Passes the state at `step` to the sink in small parts, so that it needs hardly any memory. The partitions
/// must be idle.
void write_checkpoint_in_parts(const RunSetup& setup, Partitions& partitions, std::int64_t step,
                               io::Sink& sink);

}  // namespace slipstream::engine
