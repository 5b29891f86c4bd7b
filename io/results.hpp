// The sink that fills an output folder: a series for each stream, monitor.csv and checkpoints.
#pragma once

#include "io/encoder.hpp"
#include "io/hdf5/checkpoint_file.hpp"
#include "io/text/monitor_file.hpp"

namespace slipstream::io {

/// Each rank has its own Results, which receives only that rank's block of each frame.
class Results final : public Sink {
 public:
  struct Plan {
    std::vector<Series> series;
    std::vector<std::string> columns;  ///< They name the values of a monitor row.
    int checkpoints = 1;               ///< This many checkpoints are kept.
    Series checkpoint{};
    Communicator* comm = &Communicator::alone();
  };

  /// The folder must have been reset or resumed. No rank may write before the root has built its Results.
  Results(Folder folder, Plan plan, const ResumePoint& past = {});

  void write(const FramePart& part) override;
  void write(const Row& row) override;
  void flush() override;
  void sync() override;
  void finish() override;
  void write_checkpoint(const FramePart& part) override { checkpoints_.write(part); }
  void commit_checkpoint(const std::string& metadata) override;

  // Call the next three functions at the end of the run.
  std::int64_t frames_written() const;
  /// Counts only the bytes that this rank wrote.
  std::uintmax_t bytes_written() const;
  std::vector<std::string> warnings() const;

 private:
  void open_files(const ResumePoint& past);

  Folder folder_;
  Plan plan_;
  // Only the root rank fills these two members.
  std::optional<MonitorFile> monitor_;
  std::map<std::string, SeriesFiles> streams_;
  std::map<std::string, std::unique_ptr<Encoder>> joint_;  ///< Frames use these if there are several ranks.
  CheckpointWriter checkpoints_;
  std::vector<std::string> warnings_;
};

}  // namespace slipstream::io
