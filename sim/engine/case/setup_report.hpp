// What a model has found out about a case before it runs.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/mesh/mesh.hpp"
#include "io/render/scene.hpp"

namespace slipstream::engine {

/// `estimate` is for a grid that is too large for the available memory. A run needs `full`.
enum class Detail { full, estimate };

/// A report refers to the model's data, so it must not outlive the model.
struct SetupReport {
  struct Metric {
    std::string key;
    std::string label;
    double value = 0;
  };

  /// What a body shows to the stream.
  struct Front {
    int axis = 0;
    double area = 0;
    double blockage = 0;  ///< Its share of the box's cross-section.
  };

  /// A moving body has turned about an axis through a centre, and has then been shifted.
  struct Place {
    io::Position centre{};
    io::Position axis{};
    double radians = 0;
    io::Position shift{};
  };

  struct Body {
    std::string name;
    std::int64_t solid_cells = 0;
    double volume = 0;        ///< That of the solid cells.
    double cells_across = 0;  ///< The shortest side of the bounding box, in cells.
    std::int64_t triangles = 0;
    std::int64_t open_edges = 0;
    std::int64_t shared_edges = 0;
    std::int64_t flipped_triangles = 0;
    std::function<io::Mesh()> surface;
    io::Solid solid{};
    std::function<Front()> front{};                      ///< It may be empty.
    std::function<Place(std::int64_t step)> place_at{};  ///< It is empty unless the body moves.
  };

  /// An inlet or an outlet.
  struct Opening {
    std::string name;
    double area = 0;  ///< In 2D it is a length.
    std::int64_t cells = 0;
  };

  std::vector<Metric> metrics{};
  std::vector<Opening> openings{};
  std::vector<Body> bodies{};
  /// A flag for each cell in a frame's order: 1 if it is solid. The span is empty if there are no bodies.
  std::span<const std::uint8_t> solid{};
  /// The direction in which the main stream runs, as a unit vector. It is 0 if there is no such stream.
  io::Position downstream{};

  void add(const SetupReport& other) {
    metrics.insert(metrics.end(), other.metrics.begin(), other.metrics.end());
    openings.insert(openings.end(), other.openings.begin(), other.openings.end());
    bodies.insert(bodies.end(), other.bodies.begin(), other.bodies.end());
    if (!other.solid.empty()) solid = other.solid;
    if (other.downstream != io::Position{}) downstream = other.downstream;
  }
};

}  // namespace slipstream::engine
