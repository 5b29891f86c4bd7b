// The [body] tables: each body's shape, and where it stands. What it is made of is up to the model.
#pragma once

#include <optional>

#include "sim/geometry/repair/repair.hpp"
#include "sim/geometry/shapes/shape.hpp"

namespace slipstream::geometry {

struct Body {
  std::string name;
  config::Value table;
  bool is_duct = false;  ///< The fluid is inside it.
  bool is_ball = false;
  std::unique_ptr<Shape> shape{};
  /// Added to each point at which the shape is sampled. It is tiny, and settles which side of a face the cell
  /// centres on it belong to.
  Point nudge{};
  Point middle{};  ///< Its `center`, or the middle of its bounds.
  std::int64_t triangles = 0;
  Defects defects{};
  double rounding = 0;  ///< How far single precision, in which meshes are read, may have moved a vertex.
};

/// `model_keys` are allowed in a body's table beside those of its shape. Throws InputError.
std::vector<Body> read_bodies(const config::Value& table, const Grid& grid, const config::Names& model_keys,
                              engine::Warnings& warnings);

/// Refuses a body for a `problem` such as "covers no cell", and says where it is and what to change.
[[noreturn]] void refuse_misplaced(const Body& body, const Grid& grid, std::string_view problem);

}  // namespace slipstream::geometry
