// The sink that fills an output folder: a series for each stream, monitor.csv and checkpoints.
#pragma once

#include "io/checkpoint.hpp"
#include "io/encoder.hpp"
#include "io/monitor_file.hpp"

namespace slipstream::io {

/// One stream's files.
struct SeriesFiles {
  SeriesFiles(const Folder& folder, Series layout, const Past& past = {});

  Series series;
  Publisher publisher;
  std::unique_ptr<Encoder> encoder;
};

class Results final : public Sink {
 public:
  struct Plan {
    std::vector<Series> series;
    std::vector<std::string> columns;  ///< Of a row's values.
    int checkpoints = 1;               ///< How many stay.
  };

  /// The folder must have been claimed.
  Results(const Folder& folder, const Plan& plan, const Past& past = {});

  void write(const FramePart& part) override { streams_.at(part.series->name).encoder->write(part); }
  void write(const Row& row) override { monitor_.add(row); }
  void flush() override;
  void settle() override;
  void keep(const FramePart& part) override { checkpoints_.write(part); }
  void seal(const std::string& ledger) override;

  // These are for the end of the run.
  std::int64_t frames_written() const;
  std::uintmax_t bytes_written() const;
  std::vector<std::string> warnings() const;

 private:
  Path monitor_path_;
  MonitorFile monitor_;
  std::map<std::string, SeriesFiles> streams_;
  CheckpointWriter checkpoints_;
};

}  // namespace slipstream::io
