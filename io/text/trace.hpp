// trace.json: timelines in Chrome's trace event format, which Perfetto opens.
#pragma once

#include <string>
#include <vector>

#include "io/files/atomic_file.hpp"

namespace slipstream::io {

struct Track {
  struct Slice {
    const char* name = "";
    std::int64_t step = 0;
    double start = 0;  ///< Times are in seconds, on one clock for all tracks.
    double end = 0;
  };

  std::string group;  ///< Tracks of one group are shown together.
  std::string name;
  std::vector<Slice> slices;
};

void publish_trace(const Path& path, const std::vector<Track>& tracks);

}  // namespace slipstream::io
