#include "io/text/trace.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <nlohmann/json.hpp>

namespace slipstream::io {

void publish_trace(const Path& path, const std::vector<Track>& tracks) {
  double origin = std::numeric_limits<double>::infinity();
  for (const Track& track : tracks) {
    if (!track.slices.empty()) origin = std::min(origin, track.slices.front().start);
  }
  const auto microseconds = [&](double time) { return std::round(1e9 * (time - origin)) / 1e3; };
  const auto quoted = [](const std::string& text) { return nlohmann::json(text).dump(); };

  AtomicFile pending(path);
  {
    TextFile file(pending.path());
    file.append(R"({"displayTimeUnit": "ns", "traceEvents": [)");
    std::map<std::string, std::size_t> groups;
    std::size_t thread =
        tracks.size();  // Perfetto treats a thread whose ID equals its process's as the main one.
    for (const Track& track : tracks) {
      if (track.slices.empty()) continue;
      std::string text = groups.empty() ? "\n" : ",\n";
      const std::size_t group = groups.emplace(track.group, groups.size() + 1).first->second;
      const std::string place = fmt::format(R"("pid": {}, "tid": {})", group, ++thread);
      const auto label = [&](const char* kind, const std::string& name) {
        return fmt::format(R"({{"ph": "M", "name": "{}", {}, "args": {{"name": {}}}}})", kind, place,
                           quoted(name));
      };
      text += label("process_name", track.group) + ",\n" + label("thread_name", track.name);
      for (const Track::Slice& slice : track.slices) {
        text += ",\n" +
                fmt::format(
                    R"({{"ph": "X", "name": {}, {}, "ts": {:.3f}, "dur": {:.3f}, "args": {{"step": {}}}}})",
                    quoted(slice.name), place, microseconds(slice.start),
                    microseconds(slice.end) - microseconds(slice.start), slice.step);
      }
      file.append(text);
    }
    file.append("\n]}\n");
    file.close();
  }
  pending.publish();
}

}  // namespace slipstream::io
