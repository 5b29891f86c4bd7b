// Describes how the values at a body's facets become fields on the vertices of its surface.
#pragma once

#include "io/mesh/mesh.hpp"
#include "io/sink.hpp"

namespace slipstream::io {

struct SurfaceMap {
  struct Output {
    Field field;
    std::size_t source = 0;  ///< Which of the series' fields it is made from.
    /// Turns that field's values at the facets into this one's values at the vertices. The facets of
    /// refined boxes follow those of level 0, in the order of the boxes.
    std::function<std::vector<double>(std::span<const double>)> evaluate;
  };

  Mesh mesh;
  std::vector<std::array<std::uint32_t, 2>> lines{};  ///< A 2D body has lines in place of triangles.
  std::vector<std::array<double, 3>> normals{};
  std::vector<Output> outputs{};
  /// If the body moves, this returns the map for any step. It has the same cells and outputs.
  std::function<SurfaceMap(std::int64_t step)> at{};
};

}  // namespace slipstream::io
