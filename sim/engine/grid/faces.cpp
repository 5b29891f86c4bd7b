#include "sim/engine/grid/faces.hpp"

#include <fmt/format.h>

namespace slipstream::engine {

std::string read_face_type(const config::Value& face, const std::vector<FaceType>& types) {
  config::Names names;
  config::Names any_keys{"type"};
  for (const FaceType& type : types) {
    names.push_back(type.name);
    any_keys.insert(any_keys.end(), type.keys.begin(), type.keys.end());
  }
  if (!face["type"].exists()) face.allow(any_keys);  // Report a misspelt `type` key as such.
  FaceType type = types[face["type"].choice(names)];
  type.keys.emplace_back("type");
  face.allow(type.keys);
  return type.name;
}

config::Names face_names(const Grid& grid) {
  config::Names names;
  for (int face = 0; face < 2 * grid.dimensions; ++face)
    names.push_back(fmt::format("{}_{}", axis_names[face / 2], face % 2 == 0 ? "min" : "max"));
  return names;
}

std::vector<Face> read_faces(const config::Value& table, const Grid& grid, std::vector<FaceType> types,
                             config::Names others) {
  const std::string example = fmt::format("{{ type = \"{}\" }}", types.front().name);
  types.push_back({"periodic", {}});
  const config::Names names = face_names(grid);
  for (const char* name : {"z_min", "z_max"}) {
    if (grid.dimensions == 2 && table[name].exists()) {
      table[name].fail("has no place in a 2D case; remove it, or give grid.size three entries");
    }
  }
  others.insert(others.begin(), names.begin(), names.end());
  others.emplace_back("default");
  table.allow(others);
  const config::Value fallback = table["default"];
  if (fallback.exists()) read_face_type(fallback, types);

  std::vector<Face> faces;
  for (const std::string& name : names) {
    const config::Value face = table[name].exists() ? table[name] : fallback;
    if (!face.exists()) {
      table[name].fail(
          fmt::format("is missing; add {0} = {1}, or default = {1} for all the rest", name, example));
    }
    faces.push_back({name, read_face_type(face, types), face});
  }
  for (std::size_t index = 0; index < faces.size(); ++index) {
    const Face& face = faces[index];
    const Face& opposite = faces[index ^ 1U];
    if (face.is_periodic() && !opposite.is_periodic()) {
      const config::Value& culprit = table[face.name].exists() ? face.table : opposite.table;
      culprit.fail(fmt::format(
          "leaves half a periodic pair: {} is periodic and {} is not; make both periodic, or neither",
          face.name, opposite.name));
    }
  }
  return faces;
}

}  // namespace slipstream::engine
