// Expands the `--vary` options into the cases of a sweep.
#pragma once

#include <string>
#include <vector>

namespace slipstream::cli {

struct Variations {
  std::vector<std::string> keys;
  std::vector<std::vector<std::string>> values;  ///< The index is [case][key]. The last key changes fastest.
};

/// Takes KEY=V1,V2,... for each key. Throws InputError.
Variations read_variations(const std::vector<std::string>& lists);

}  // namespace slipstream::cli
