// What a module beside the flow adds to the flow's input, and what it asks of the time step.
#pragma once

#include <limits>
#include <optional>

#include "config/spelling.hpp"

namespace slipstream::flow {

struct Extension {
  // The module reads these keys from the flow's tables.
  config::Names flow_keys{};
  config::Names initial_keys{};
  config::Names wall_keys{};
  config::Names opening_keys{};
  config::Names body_keys{};
  bool carries_scalars = false;
  bool adds_buoyancy = false;  ///< It acts along flow.gravity.
  // These stand in for missing keys of [flow].
  std::optional<double> viscosity{};
  std::optional<double> density{};
};

struct StepDemands {
  double speed = 0;  ///< The module may drive the flow to about this speed, in m/s.
  double longest_step = std::numeric_limits<double>::infinity();
};

/// Returns the keys of both lists.
inline config::Names joined(config::Names keys, const config::Names& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

}  // namespace slipstream::flow
