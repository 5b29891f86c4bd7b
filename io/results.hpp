// The sink that fills an output folder: a series for each stream, monitor.csv and checkpoints.
#pragma once

#include "io/encoder.hpp"
#include "io/hdf5/checkpoint_file.hpp"
#include "io/text/monitor_file.hpp"

namespace slipstream::io {

/// In a team, each rank has one, and is given only its own share of each frame.
class Results final : public Sink {
 public:
  struct Plan {
    std::vector<Series> series;
    std::vector<std::string> columns;  ///< Of a row's values.
    int checkpoints = 1;               ///< How many stay.
    Series checkpoint{};
    Communicator* comm = &Communicator::alone();
  };

  /// The folder must have been claimed. No rank may write before the leader's has been made.
  Results(Folder folder, Plan plan, const ResumePoint& past = {});

  void write(const FramePart& part) override;
  void write(const Row& row) override;
  void flush() override;
  void sync() override;
  void finish() override;
  void write_checkpoint(const FramePart& part) override { checkpoints_.write(part); }
  void commit_checkpoint(const std::string& metadata) override;

  // These are for the end of the run.
  std::int64_t frames_written() const;
  /// By this rank.
  std::uintmax_t bytes_written() const;
  std::vector<std::string> warnings() const;

 private:
  void open_files(const ResumePoint& past);

  Folder folder_;
  Plan plan_;
  // Only the leader has these two.
  std::optional<MonitorFile> monitor_;
  std::map<std::string, SeriesFiles> streams_;
  std::map<std::string, std::unique_ptr<Encoder>> joint_;  ///< In a team, frames go through these.
  CheckpointWriter checkpoints_;
  std::vector<std::string> warnings_;
};

}  // namespace slipstream::io
