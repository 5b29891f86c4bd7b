#include "io/files/series_index.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace slipstream::io {

SeriesIndex::SeriesIndex(const Folder& folder, Folder::Stream stream)
    : path_(folder.index_file(stream)), stream_(std::move(stream)) {}

std::string SeriesIndex::read_notes() const {
  const auto index = nlohmann::json::parse(std::ifstream(path_), nullptr, false);
  return index.contains("notes") ? index["notes"].dump() : "";
}

void SeriesIndex::add(const Stamp& stamp, std::uintmax_t frame_bytes) {
  entries_[stamp.step] =
      nlohmann::json{{"name", Folder::frame_name(stream_, stamp.step).string()}, {"time", stamp.time}}.dump();
  frame_bytes_since_ += frame_bytes;
  has_changed_ = true;
}

void SeriesIndex::set_notes(std::string notes) {
  has_changed_ = has_changed_ || notes != notes_;
  notes_ = std::move(notes);
}

std::size_t SeriesIndex::keep_only(const std::map<std::int64_t, Path>& frames) {
  const std::size_t dropped =
      std::erase_if(entries_, [&](const auto& entry) { return !frames.contains(entry.first); });
  has_changed_ = has_changed_ || dropped > 0;
  return dropped;
}

void SeriesIndex::publish() {
  if (!has_changed_) return;
  std::string files;
  for (const auto& [step, entry] : entries_) files += (files.empty() ? "" : ",\n") + entry;
  const std::string text = fmt::format("{{\"file-series-version\": \"1.0\", {}\"files\": [\n{}\n]}}\n",
                                       notes_.empty() ? "" : "\"notes\": " + notes_ + ", ", files);
  publish_text(path_, text);
  has_changed_ = false;
  published_bytes_ = text.size();
  published_at_ = Clock::now();
  frame_bytes_since_ = 0;
}

bool SeriesIndex::publish_if_cheap() {
  // A rewrite may cost 4 KiB, plus a quarter of the new frames' bytes, plus 50 kB per second since the last.
  const double seconds = std::chrono::duration<double>(Clock::now() - published_at_).count();
  const double budget = 4096 + static_cast<double>(frame_bytes_since_) / 4 + 50e3 * seconds;
  if (static_cast<double>(published_bytes_) <= budget) publish();
  return !has_changed_;
}

}  // namespace slipstream::io
