#include "io/results.hpp"

namespace slipstream::io {
namespace {

/// In the order of Format.
constexpr std::array encoder_makers{make_frame_encoder, make_surface_encoder, make_picture_encoder};

}  // namespace

SeriesFiles::SeriesFiles(const Folder& folder, Series layout, const Past& past)
    : series(std::move(layout)),
      publisher(folder, series, past),
      encoder(encoder_makers.at(static_cast<std::size_t>(series.format))(series, publisher)) {}

Results::Results(const Folder& folder, const Plan& plan, const Past& past)
    : monitor_path_(folder.monitor_file()),
      monitor_(monitor_path_, plan.columns, past.last_step),
      checkpoints_(folder, plan.checkpoints) {
  for (const Series& series : plan.series) streams_.try_emplace(series.name, folder, series, past);
  // A stream that is left out may have frames of steps that now go another way.
  for (const auto& [name, format] : folder.earlier_contents().streams) {
    const auto found = streams_.find(name);
    if (found == streams_.end() || found->second.series.format != format)
      const Publisher trimming(folder, {.name = name, .format = format}, past);
  }
}

void Results::flush() {
  monitor_.flush();
  // Rows are frequent, so a frame that has failed late ends the run soon.
  for (const auto& [name, stream] : streams_) stream.publisher.check();
}

void Results::settle() {
  for (auto& [name, stream] : streams_) stream.publisher.settle();
}

void Results::seal(const std::string& ledger) {
  settle();
  sync_to_disk(monitor_path_);
  checkpoints_.seal(ledger);
}

std::int64_t Results::frames_written() const {
  std::int64_t frames = 0;
  for (const auto& [name, stream] : streams_) frames += stream.publisher.frames();
  return frames;
}

std::uintmax_t Results::bytes_written() const {
  std::uintmax_t bytes = 0;
  for (const auto& [name, stream] : streams_) bytes += stream.publisher.bytes();
  return bytes;
}

std::vector<std::string> Results::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [name, stream] : streams_) {
    if (std::string warning = stream.encoder->warning(); !warning.empty())
      warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace slipstream::io
