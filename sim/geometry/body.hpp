// Reads each body's shape and position from the [body] tables. The model reads what the body is made of.
#pragma once

#include <optional>

#include "sim/geometry/images/voxel_image.hpp"
#include "sim/geometry/repair/repair.hpp"

namespace slipstream::geometry {

struct Body {
  std::string name;
  config::Value table;
  bool is_duct = false;  ///< A duct has the fluid inside it.
  bool is_ball = false;
  std::shared_ptr<const Shape> shape{};
  std::shared_ptr<const VoxelImage> image{};  ///< It is the shape, if that is an image.
  Point size{};  ///< That of the bounding box of one copy, if the body is repeated.
  /// This tiny offset is added to each sample point. It decides the side for cell centres on the surface.
  Point nudge{};
  Point middle{};       ///< The body's `center`, or else the middle of its bounding box.
  Point axis{0, 0, 1};  ///< That of a cylinder or of a ring of copies. It has length 1.
  std::int64_t triangles = 0;
  Defects defects{};
  double rounding = 0;  ///< How far reading the mesh in single precision may have moved a vertex, in metres.
};

/// A body's table may hold `model_keys` as well as the keys of its shape. Throws InputError.
std::vector<Body> read_bodies(const config::Value& table, const Grid& grid, const config::Names& model_keys,
                              engine::Warnings& warnings);

/// Returns a phrase such as "is 300 times as large as the box", or nothing if the body is not far larger.
std::string describe_oversize(const Body& body, const Grid& grid);

/// Throws InputError if a mesh is far larger than the box. Wrong units are then the likeliest cause of
/// `problem`.
void blame_oversized_mesh(const std::vector<Body>& bodies, const Grid& grid, std::string_view problem);

/// Refuses a body for a `problem` such as "covers no cell", and says where it is and what to change.
[[noreturn]] void refuse_misplaced(const Body& body, const Grid& grid, std::string_view problem);

}  // namespace slipstream::geometry
