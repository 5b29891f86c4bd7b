#include "io/mesh/importer.hpp"

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <algorithm>
#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <span>

#include "io/mesh/child_process.hpp"

namespace slipstream::io {
namespace {

/// No thread may be inside Assimp when another forks, or the child could inherit a lock that is never freed.
std::shared_mutex assimp_in_use;

/// One appearance of a mesh in the scene.
struct Instance {
  const aiMesh* mesh;
  aiMatrix4x4t<double> transform;
};

[[noreturn]] void refuse_as_damaged(std::string cause) {
  boost::replace_all(cause, AI_MEMORYIO_MAGIC_FILENAME, "");
  cause.resize(std::min<std::size_t>(cause.size(), 200));
  std::ranges::replace_if(
      cause, [](unsigned char c) { return c < ' '; }, ' ');
  throw BadMesh(fmt::format("is damaged or cut short ({}); export it again", cause));
}

void find_instances(const aiScene& scene, const aiNode& node, aiMatrix4x4t<double> transform,
                    std::vector<Instance>& instances) {
  transform *= static_cast<aiMatrix4x4t<double>>(node.mTransformation);
  for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
    if (mesh >= scene.mNumMeshes) refuse_as_damaged("a node has a mesh that is not in the file");
    instances.push_back({scene.mMeshes[mesh], transform});
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    find_instances(scene, *child, transform, instances);
}

void add_instance(const Instance& instance, Polygons& polygons) {
  const auto& [mesh, transform] = instance;
  const std::size_t first = polygons.points.size();
  // Even the identity would turn -0 into 0, and so change the mesh's checksum.
  const bool is_moved = transform != aiMatrix4x4t<double>();
  for (const aiVector3D& vertex : std::span(mesh->mVertices, mesh->mNumVertices)) {
    aiVector3t<double> point(vertex.x, vertex.y, vertex.z);
    if (is_moved) point = transform * point;
    polygons.points.push_back({point.x, point.y, point.z});
  }
  const bool is_mirrored = transform.Determinant() < 0;
  for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
    for (const unsigned corner : std::span(face.mIndices, face.mNumIndices)) {
      if (corner >= mesh->mNumVertices) refuse_as_damaged("a face has a vertex that is not in the file");
      polygons.corners.push_back(first + corner);
    }
    if (is_mirrored) std::reverse(polygons.corners.end() - face.mNumIndices, polygons.corners.end());
    polygons.sizes.push_back(face.mNumIndices);
  }
}

void import_scene(Assimp::Importer& importer, std::string_view bytes, const char* format,
                  Polygons& polygons) {
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, format);
  if (scene == nullptr) {
    const std::string cause = importer.GetErrorString();
    if (cause.find("could not open referenced file") == std::string::npos) refuse_as_damaged(cause);
    throw BadMesh(
        fmt::format("needs another file ({:.200}); put that beside it, or export it as .glb", cause));
  }
  std::vector<Instance> instances;
  if (scene->mRootNode != nullptr) find_instances(*scene, *scene->mRootNode, {}, instances);
  std::uintmax_t faces = polygons.sizes.size();
  for (const Instance& instance : instances) faces += instance.mesh->mNumFaces;
  require_few_triangles(faces);
  for (const Instance& instance : instances) add_instance(instance, polygons);
}

/// Assimp drops the faces of a glTF file that it cannot use, and says so only in its log.
struct DroppedFaces final : Assimp::LogStream {
  void write(const char* message) override { found = found || std::strstr(message, "dropped") != nullptr; }

  bool found = false;
};

/// Opens the files that a glTF file names. It names them by relative URIs, in which "%20" stands for a space.
class FilesBeside final : public Assimp::IOSystem {
 public:
  explicit FilesBeside(Path folder) : folder_(std::move(folder)) {}

  bool Exists(const char* uri) const override { return !find(uri).empty(); }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* uri, const char* mode) override {
    return files_.Open(find(uri).c_str(), mode);
  }
  void Close(Assimp::IOStream* file) override { files_.Close(file); }

 private:
  /// Returns an empty path if there is no such file.
  Path find(const char* uri) const {
    for (const Path& path : {folder_ / uri, folder_ / decoded(uri)}) {
      if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return path;
    }
    return {};
  }

  static std::string decoded(std::string name) {
    for (std::size_t at = name.find('%'); at < name.size() && at + 2 < name.size();
         at = name.find('%', at + 1)) {
      const char* digits = &name[at + 1];
      if (unsigned char code = 0; std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2)
        name.replace(at, 3, 1, static_cast<char>(code));
    }
    return name;
  }

  Path folder_;
  Assimp::DefaultIOSystem files_;
};

template <class Entry>
void pack_list(const std::vector<Entry>& list, std::string& bytes) {
  const std::size_t size = list.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
  bytes.append(reinterpret_cast<const char*>(list.data()), size * sizeof(Entry));
}

template <class Entry>
void unpack_list(std::string_view& bytes, std::vector<Entry>& list) {
  std::size_t size = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&size), sizeof size));
  list.resize(size);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(list.data()), size * sizeof(Entry)));
}

/// The child's answer starts with one of these, and goes on with the polygons or the message.
constexpr char was_read = 'r';
constexpr char was_refused = 'e';

std::string import_in_child(std::string_view bytes, const char* format, const Path& folder) {
  Assimp::Importer importer;
  importer.SetIOHandler(new FilesBeside(folder));  // The importer owns it.
  auto* dropped = new DroppedFaces;                // The logger owns it.
  Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
      ->attachStream(dropped, Assimp::Logger::Warn);
  Polygons polygons;
  try {
    import_scene(importer, bytes, format, polygons);
    if (dropped->found) refuse_as_damaged("a face is incomplete, or has a vertex that is not in the file");
  } catch (const BadMesh& error) {
    return was_refused + std::string(error.what());
  }
  std::string answer{was_read};
  pack_list(polygons.points, answer);
  pack_list(polygons.corners, answer);
  pack_list(polygons.sizes, answer);
  return answer;
}

}  // namespace

void import_checked(std::string_view bytes, const char* format, Polygons& polygons) {
  const std::shared_lock lock(assimp_in_use);
  Assimp::Importer importer;
  import_scene(importer, bytes, format, polygons);
}

Polygons import_unchecked(std::string_view bytes, const char* format, const Path& folder,
                          std::uintmax_t total_bytes) {
  // These leave ample room for a sound file, even one that is compressed a hundredfold.
  const ChildLimits limits{.cpu_seconds = 5 + total_bytes / 100'000,
                           .memory_bytes = (std::uintmax_t{2} << 30) + 1000 * total_bytes};
  const std::lock_guard lock(assimp_in_use);
  const std::optional<std::string> answer =
      run_in_child([&] { return import_in_child(bytes, format, folder); }, limits);
  if (!answer) {
    throw BadMesh(
        "made its reader crash, or run out of time or memory: it is damaged, or repeats its parts too often; "
        "export it again, or as binary STL");
  }
  std::string_view rest = std::string_view(*answer).substr(1);
  if (answer->front() == was_refused) throw BadMesh(std::string(rest));
  Polygons polygons;
  unpack_list(rest, polygons.points);
  unpack_list(rest, polygons.corners);
  unpack_list(rest, polygons.sizes);
  return polygons;
}

}  // namespace slipstream::io
