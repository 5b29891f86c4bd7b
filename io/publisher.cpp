#include "io/publisher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/parts.hpp"

namespace slipstream::io {

std::size_t most_waiting(const Series& series) {
  constexpr std::size_t most_bytes = 256 << 20;
  return std::clamp<std::size_t>(most_bytes / (series.frame_bytes() + 1), 1, 64);
}

Publisher::Publisher(Folder folder, const Series& series, const Past& past)
    : folder_(std::move(folder)),
      stream_{series.name, series.format},
      most_waiting_(most_waiting(series)),
      courier_([this](const std::exception_ptr& failure) {
        const std::lock_guard lock(mutex_);
        failure_ = message_of(failure);
      }) {
  take_over(past);
}

void Publisher::take_over(const Past& past) {
  const std::map<std::int64_t, Path> frames = folder_.frames(stream_);
  for (const auto& [step, path] : frames) {
    if (step <= past.last_step) list(past_frames_.emplace_back(past.stamp(step)));
  }
  // The index goes first, so that it never names a missing file.
  if (entries_.empty()) {
    std::filesystem::remove(folder_.index_file(stream_));
  } else {
    const auto index = nlohmann::json::parse(std::ifstream(folder_.index_file(stream_)), nullptr, false);
    if (index.contains("notes")) notes_ = past_notes_ = index["notes"].dump();
    publish_index();
  }
  for (const auto& [step, path] : frames) {
    if (step > past.last_step) std::filesystem::remove(path);
  }
  for (const auto& [step, path] : folder_.frames(stream_, parts_suffix)) {
    if (step > past.last_step) remove_parts(path);
  }
}

Path Publisher::place_for(std::int64_t step) const {
  Path path = folder_.root() / Folder::frame_name(stream_, step);
  make_folder(path.parent_path());
  return path;
}

void Publisher::add(const Stamp& stamp, std::unique_ptr<Draft> draft, std::string notes) {
  draft->start_sending();
  for (; added_.size() >= most_waiting_; added_.pop_front()) added_.front().wait();
  check();
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back({stamp, std::move(draft), std::move(notes)});
  }
  added_.push_back(courier_.submit([this] { publish_waiting(); }));
}

void Publisher::check() const {
  const std::lock_guard lock(mutex_);
  if (failure_) throw std::runtime_error(*failure_);
}

void Publisher::settle() {
  courier_.submit([] {}).wait();
  check();
}

void Publisher::list(const Stamp& stamp) {
  entries_[stamp.step] =
      nlohmann::json{{"name", Folder::frame_name(stream_, stamp.step).string()}, {"time", stamp.time}}.dump();
}

void Publisher::publish_waiting() {
  std::vector<Waiting> files;
  {
    const std::lock_guard lock(mutex_);
    files.swap(waiting_);
  }
  if (files.empty()) return;
  for (const Waiting& file : files) file.draft->sync();
  std::int64_t frames = 0;
  std::uintmax_t bytes = 0;
  for (const Waiting& file : files) {
    const std::uintmax_t size = file.draft->rename();
    if (!entries_.contains(file.stamp.step)) {
      ++frames;
      bytes += size;
    }
    list(file.stamp);
  }
  sync_to_disk(folder_.root() / stream_.name);
  notes_ = files.back().notes;
  publish_index();
  frames_ += frames;
  bytes_ += bytes;
}

void Publisher::publish_index() const {
  std::string files;
  for (const auto& [step, entry] : entries_) files += (files.empty() ? "" : ",\n") + entry;
  publish_text(folder_.index_file(stream_),
               fmt::format("{{\"file-series-version\": \"1.0\", {}\"files\": [\n{}\n]}}\n",
                           notes_.empty() ? "" : "\"notes\": " + notes_ + ", ", files));
}

}  // namespace slipstream::io
