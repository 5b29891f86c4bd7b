// What a model has found out about a case before it runs.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/mesh/mesh.hpp"

namespace slipstream::engine {

/// `estimate` is for a grid that is too large for this machine. It is not enough for a run.
enum class Detail { full, estimate };

/// It must not outlive the model.
struct SetupReport {
  struct Metric {
    std::string key;
    std::string label;
    double value = 0;
  };

  struct Body {
    std::string name;
    std::int64_t solid_cells = 0;
    double cells_across = 0;  ///< The shortest side of its bounding box.
    std::int64_t triangles = 0;
    std::int64_t open_edges = 0;
    std::int64_t shared_edges = 0;
    std::int64_t flipped_triangles = 0;
    std::function<io::Mesh()> surface;
  };

  std::vector<Metric> metrics{};
  std::vector<Body> bodies{};
  std::span<const std::uint8_t> solid{};  ///< 1 or 0 for each cell in a frame's order. Empty with no bodies.

  void add(const SetupReport& other) {
    metrics.insert(metrics.end(), other.metrics.begin(), other.metrics.end());
    bodies.insert(bodies.end(), other.bodies.begin(), other.bodies.end());
    if (!other.solid.empty()) solid = other.solid;
  }
};

}  // namespace slipstream::engine
