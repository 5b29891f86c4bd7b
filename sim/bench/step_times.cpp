#include "sim/bench/step_times.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace slipstream::bench {

StepTimes split_time(const std::vector<io::Track>& tracks) {
  StepTimes times;
  std::set<std::string> partitions;
  std::map<std::int64_t, double> interior_ends;  // A partition's main track comes before its edges'.
  for (const io::Track& track : tracks) {
    for (const auto& [label, step, start, end] : track.slices) {
      const std::string_view name = label;
      if (name == "step" || name == "steps") {
        times.interior += end - start;
        interior_ends[step] = end;
        partitions.insert(track.group);
      }
      if (name == "edges" || name == "send halos") times.edges += end - start;
      if (name == "receive halos" && interior_ends.contains(step))
        times.halo_wait += std::max(end - interior_ends[step], 0.0);
    }
  }
  const auto count = static_cast<double>(std::max<std::size_t>(partitions.size(), 1));
  return {times.interior / count, times.edges / count, times.halo_wait / count};
}

double worst_step_beside_copies(const std::vector<io::Track>& tracks) {
  std::map<std::int64_t, double> ends;  // Partitions that share a device drift apart, so this is their mean.
  std::map<std::int64_t, int> counts;
  std::vector<io::Track::Slice> copies;
  for (const io::Track& track : tracks) {
    for (const io::Track::Slice& slice : track.slices) {
      const std::string_view name = slice.name;
      if (name == "copy") copies.push_back(slice);
      if (name == "step") ends[slice.step] += (slice.end - ends[slice.step]) / ++counts[slice.step];
    }
  }
  std::vector<double> lengths;
  double worst = 0;
  for (const auto& ending : ends) {
    if (ending.first < 2) continue;  // The first step loads the kernels.
    const double start = ends.at(ending.first - 1);
    lengths.push_back(ending.second - start);
    const auto overlaps = [&](const io::Track::Slice& copy) {
      return copy.start < ending.second && copy.end > start;
    };
    if (std::ranges::any_of(copies, overlaps)) worst = std::max(worst, lengths.back());
  }
  std::ranges::sort(lengths);
  return worst / lengths.at(lengths.size() / 2);
}

}  // namespace slipstream::bench
