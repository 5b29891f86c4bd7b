// Chooses the reader of a mesh file by its name.
#include "io/mesh/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "io/mesh/contents.hpp"
#include "io/mesh/earlier_reading.hpp"
#include "io/mesh/formats.hpp"

namespace slipstream::io {
namespace {

struct MeshFormat {
  std::string ending;
  Polygons (*read)(const Path& path);
};

const MeshFormat& format_of(const Path& path) {
  static const std::vector<MeshFormat> formats{{".3mf", read_3mf}, {".glb", read_gltf}, {".gltf", read_gltf},
                                               {".stl", read_stl}, {".obj", read_obj},  {".ply", read_ply}};
  std::string endings;
  for (const MeshFormat& format : formats) {
    if (boost::iends_with(path.string(), format.ending) ||
        boost::iends_with(path.string(), format.ending + ".gz"))
      return format;
    if (!endings.empty()) endings += &format == &formats.back() ? " or " : ", ";
    endings += format.ending;
  }
  throw BadMesh(fmt::format("does not end in {}, with or without .gz; export it as one of those", endings));
}

}  // namespace

Mesh read_mesh(const Path& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw BadMesh("cannot be read: " + error.message());
  require_few_bytes(bytes);
  return triangulate(format_of(path).read(path));
}

std::optional<Mesh> read_mesh_as_earlier(const Path& path) {
  if (format_of(path).read != read_obj) return std::nullopt;
  return triangulate(read_obj_with_vtk(path));
}

}  // namespace slipstream::io
