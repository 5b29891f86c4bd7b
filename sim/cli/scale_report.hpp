// Formats a scaling study as a text table, as scaling.csv and as scaling.svg.
#pragma once

#include "sim/bench/scaling.hpp"

namespace slipstream::cli {

struct Study {
  std::string case_name;
  bool is_weak = false;
  std::string machine;
  std::string links;
  std::vector<bench::ScalingPoint> points{};  ///< The points are in ascending order of count.
};

/// Returns an error message if two runs of the same grid have different checksums, and otherwise "".
std::string study_fault(const Study& study);
std::string study_table(const Study& study);
std::string study_csv(const Study& study);
std::string study_svg(const Study& study);

}  // namespace slipstream::cli
