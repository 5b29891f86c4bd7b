// The [boundary] table: which condition each face of the box has. What a condition means is up to the model.
#pragma once

#include "sim/engine/grid/grid.hpp"

namespace slipstream::engine {

struct Face {
  std::string name;     ///< Such as "x_min".
  std::string type;     ///< "periodic", or one of the model's types.
  config::Value table;  ///< The face's own table, or else `boundary.default`.

  bool is_periodic() const { return type == "periodic"; }
};

/// A boundary type, and the keys it takes beside `type`.
struct FaceType {
  std::string name;
  config::Names keys;
};

/// Returns the table's type, and refuses keys that it does not take.
std::string read_face_type(const config::Value& face, const std::vector<FaceType>& types);

/// Returns the names in order: 2 * axis is the low face and 2 * axis + 1 the high one. A 2D grid has four.
config::Names face_names(const Grid& grid);

/// Returns the faces in that order. The table may also have the keys `others`, which the model reads.
std::vector<Face> read_faces(const config::Value& table, const Grid& grid, std::vector<FaceType> types,
                             config::Names others = {});

}  // namespace slipstream::engine
