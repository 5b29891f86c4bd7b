// A section is a plane, or part of one, at which the flow rate and the mean pressure are measured.
#pragma once

#include "sim/geometry/region.hpp"

namespace slipstream::flow {

struct Section {
  std::string name;
  config::Value table;
  int axis = 0;
  double position = 0;  ///< In metres along `axis`.
  geometry::Region region{};
};

/// Throws InputError.
std::vector<Section> read_sections(const config::Value& table, const engine::Grid& grid);

}  // namespace slipstream::flow
