// Reads a glTF file through Assimp, after refusing one whose geometry Assimp would silently miss.
#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <nlohmann/json.hpp>

#include "io/mesh/contents.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/importer.hpp"

namespace slipstream::io {
namespace {

const unsigned char* byte_at(std::string_view bytes, std::size_t at) {
  return reinterpret_cast<const unsigned char*>(&bytes[at]);
}

/// A binary glTF file states its own length at byte 8 and that of its JSON text at byte 12.
std::string_view json_of_glb(std::string_view bytes) {
  constexpr std::size_t json_at = 20;
  if (bytes.size() < json_at || bytes.size() < boost::endian::load_little_u32(byte_at(bytes, 8)))
    throw BadMesh("is cut short; export it again");
  const std::string_view text = bytes.substr(json_at, boost::endian::load_little_u32(byte_at(bytes, 12)));
  return text.substr(0, text.find('\0'));
}

/// Returns an empty list for a key that is missing.
const nlohmann::json& gltf_list(const nlohmann::json& object, const char* key) {
  static const nlohmann::json none = nlohmann::json::array();
  return object.contains(key) ? object.at(key) : none;
}

void require_plain_gltf(const nlohmann::json& gltf) {
  if (!gltf.at("asset").at("version").get<std::string>().starts_with('2'))
    throw BadMesh("is not in version 2 of glTF; export it again in that version");
  const auto refuse_extensions = [&](const char* key, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (std::ranges::count(gltf_list(gltf, key), nlohmann::json(name)) != 0)
        throw BadMesh(fmt::format("needs the extension {}; export it again without that", name));
    }
  };
  refuse_extensions("extensionsUsed", {"EXT_mesh_gpu_instancing"});
  refuse_extensions("extensionsRequired", {"EXT_meshopt_compression", "KHR_meshopt_compression"});
  constexpr int float_type = 5126;
  for (const nlohmann::json& mesh : gltf_list(gltf, "meshes")) {
    for (const nlohmann::json& primitive : mesh.at("primitives")) {
      if (!primitive.at("attributes").contains("POSITION")) continue;
      const nlohmann::json& positions =
          gltf.at("accessors").at(primitive.at("attributes").at("POSITION").get<std::size_t>());
      if (positions.at("componentType") != float_type || positions.at("type") != "VEC3")
        throw BadMesh("has vertices that are not three floats each; export it again without quantization");
    }
  }
}

/// Returns the size of the buffers that the file says it has, inside it or beside it.
std::uintmax_t gltf_buffer_bytes(const nlohmann::json& gltf) {
  std::uintmax_t total = 0;
  for (const nlohmann::json& buffer : gltf_list(gltf, "buffers"))
    total += std::min(buffer.at("byteLength").get<std::uintmax_t>(), max_mesh_bytes);
  return total;
}

}  // namespace

Polygons read_gltf(const Path& path) {
  const std::string bytes = to_utf8(read_contents(path));
  const bool is_binary = bytes.starts_with("glTF");
  std::uintmax_t total_bytes = bytes.size();
  try {
    const nlohmann::json gltf = nlohmann::json::parse(is_binary ? json_of_glb(bytes) : bytes);
    require_plain_gltf(gltf);
    total_bytes += gltf_buffer_bytes(gltf);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw BadMesh(fmt::format("is damaged or cut short, or is not glTF ({:.200}); export it again",
                              cause.substr(cause.find(' ') + 1)));
  }
  return import_unchecked(bytes, is_binary ? "glb" : "gltf", path.parent_path(), total_bytes);
}

}  // namespace slipstream::io
