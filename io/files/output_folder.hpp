// The output folder: what its files are called, and which of them are Slipstream's to remove.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/files/atomic_file.hpp"
#include "io/sink.hpp"

namespace slipstream::io {

class Folder {
 public:
  struct Stream {
    std::string name;
    Format format = Format::hdf;

    bool operator==(const Stream&) const = default;
  };

  /// The names of what a run writes.
  struct Contents {
    std::vector<Stream> streams{};
    std::vector<std::string> bodies{};
    std::vector<std::string> runs{};  ///< A sweep writes these folders and sweep.csv, and no run of its own.
    bool trace = false;
    std::string settings{};                        ///< One line that tells the run's case from others.
    std::map<std::string, std::string> layouts{};  ///< By stream: one line that tells its cut and fields.
  };

  Folder(Path root, Contents contents) : root_(std::move(root)), contents_(std::move(contents)) {}

  const Path& root() const { return root_; }
  Path case_file() const { return root_ / "case.toml"; }
  Path monitor_file() const { return root_ / "monitor.csv"; }
  Path summary_file() const { return root_ / "summary.json"; }
  Path sweep_file() const { return root_ / "sweep.csv"; }
  Path trace_file() const { return root_ / "trace.json"; }
  Path index_file(const Stream& stream) const;
  Path body_file(const std::string& body) const { return root_ / "bodies" / (body + ".vtp"); }
  Path checkpoint_file(std::int64_t step) const;
  /// Relative to the root.
  static Path frame_name(const Stream& stream, std::int64_t step);

  /// Those that are there under their final names, and then `suffix`, by step.
  std::map<std::int64_t, Path> frames(const Stream& stream, std::string_view suffix = "") const;
  std::map<std::int64_t, Path> checkpoints(std::string_view suffix = "") const;

  /// What the run before this one has noted.
  Contents earlier_contents() const;
  /// What an earlier run left here.
  std::vector<Path> earlier_results() const;
  /// Whether that is more than `slipstream check` leaves.
  bool holds_a_run() const;
  /// Files that this run could replace, though no run wrote them, or that have the name of one of its
  /// folders.
  std::vector<Path> files_in_the_way() const;

  /// Removes the earlier results, and notes this run's contents for the next one.
  void reset() const;
  /// Keeps the earlier results, but for their summary and drafts, and notes this run's contents beside
  /// theirs.
  void resume() const;
  /// Renames a checkpoint, so that it neither is used nor counts among those that are kept.
  static void set_aside(const Path& checkpoint);

 private:
  Path manifest_file() const { return root_ / ".slipstream"; }
  void clear() const;
  void note(const Contents& contents) const;
  std::vector<Path> existing_files(const Contents& contents) const;

  Path root_;
  Contents contents_;
};

/// Up to 64 letters, digits, _ and -.
bool is_plain_name(std::string_view name);

/// Whether a stream of this name stays inside the folder, and clear of its other files.
bool is_stream_name(std::string_view name);

}  // namespace slipstream::io
