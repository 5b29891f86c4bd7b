// Chooses the partition counts that a scaling study measures, and the ranks that take part in each.
#pragma once

#include <set>

namespace slipstream::cli {

struct Allocation {
  int ranks = 1;
  int devices_per_rank = 1;

  /// Returns the smallest number of ranks that divides `count` and has a device for each partition. If there
  /// is none, it returns the largest that divides `count`. So all ranks get equally many partitions.
  int ranks_for(int count) const {
    int found = 1;
    for (int tried = 1; tried <= ranks && found * devices_per_rank < count; ++tried) {
      if (count % tried == 0) found = tried;
    }
    return found;
  }

  /// Returns small counts that fit on the first rank, and then whole ranks, doubling up to all of them.
  std::set<int> usual_counts() const {
    if (ranks * devices_per_rank == 1) return {1, 2, 4};
    std::set counts{1, 2, 3, 4, 6, 8, 12};
    counts.erase(counts.upper_bound(devices_per_rank), counts.end());
    for (int used = 1; used < ranks; used *= 2) counts.insert(used * devices_per_rank);
    counts.insert(ranks * devices_per_rank);
    return counts;
  }
};

}  // namespace slipstream::cli
