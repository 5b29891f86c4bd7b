#include "io/mesh/mesh_length.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "io/mesh/mesh.hpp"

namespace slipstream::io {
namespace {

std::string read_bytes(std::ifstream& file, std::uintmax_t from, std::uintmax_t count) {
  std::string bytes(count, '\0');
  file.seekg(static_cast<std::streamoff>(from)).read(bytes.data(), static_cast<std::streamsize>(count));
  return bytes;
}

std::ifstream open(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw BadMesh("cannot be read: " + std::generic_category().message(errno));
  return file;
}

struct PlyElement {
  /// In bytes. A property that is not a list has a `length` of 0.
  struct Property {
    int length;
    int value;
  };

  std::string name;
  std::int64_t count = 0;
  std::vector<Property> properties;
  std::set<std::string> names;  ///< Of the properties.
};

int ply_type_bytes(const std::string& type) {
  if (type == "double" || type == "float64") return 8;
  if (type.ends_with("short") || type.ends_with("16")) return 2;
  return type.ends_with("char") || type.ends_with('8') ? 1 : 4;
}

/// Moves past one vertex or face, and returns whether it was all there.
bool skip_ply_entry(std::istream& file, const PlyElement& element, const std::string& format) {
  for (const auto& [length_bytes, value_bytes] : element.properties) {
    std::int64_t length = length_bytes == 0 ? 1 : 0;
    if (format == "ascii") {
      if (length_bytes != 0) file >> length;
      for (std::string word; length > 0 && file >> word;) --length;
    } else {
      for (int byte = 0; byte < std::min(length_bytes, 4); ++byte) {
        const std::int64_t next = file.get() & 0xff;
        length = format == "binary_big_endian" ? length << 8 | next : length | next << 8 * byte;
      }
      if (file.ignore(length * value_bytes).gcount() != length * value_bytes) return false;
    }
  }
  return !file.fail();
}

}  // namespace

void require_few_faces(std::uintmax_t faces) {
  if (faces > most_triangles) {
    throw BadMesh(fmt::format("has {} triangles, and the limit is {} million; export it more coarsely", faces,
                              most_triangles / 1'000'000));
  }
}

void require_whole_stl(const Path& path) {
  constexpr std::uintmax_t header = 84;
  constexpr std::uintmax_t triangle = 50;
  std::ifstream file = open(path);
  const std::uintmax_t size = std::filesystem::file_size(path);
  const std::uintmax_t sample = std::min<std::uintmax_t>(size, 1024);
  const std::string start = read_bytes(file, 0, sample);
  // A binary file may start with "solid" too, but the number of its triangles has a zero or a control
  // character.
  const bool is_text = std::ranges::none_of(start, [](unsigned char c) { return c < '\t'; });
  if (is_text) {
    if (!boost::icontains(read_bytes(file, size - sample, sample), "endsolid")) {
      throw BadMesh("is cut short, or is not STL: it does not end with \"endsolid\"; export it again");
    }
    return;
  }
  if (size < header) throw BadMesh("is cut short in its header; export it again");
  std::uint32_t promised = 0;
  std::memcpy(&promised, &start[header - sizeof promised], sizeof promised);
  if (size == header && promised == 0) throw BadMesh("has no triangles; export it again");
  if (size < header + triangle * promised) {
    throw BadMesh(fmt::format("is cut short: it has {} of its {} triangles; export it again",
                              (size - header) / triangle, promised));
  }
  require_few_faces(promised);
}

void require_whole_ply(const Path& path) {
  std::ifstream file = open(path);
  std::string format;
  std::vector<PlyElement> elements;
  for (std::string line, word; word != "end_header";) {
    if (!std::getline(file, line))
      throw BadMesh("is cut short in its header, or is not PLY; export it again");
    std::istringstream words(line);
    words >> word;
    if (word == "format") words >> format;
    if (word == "element") words >> elements.emplace_back().name >> elements.back().count;
    if (word == "property" && !elements.empty()) {
      std::array<std::string, 4> types;
      words >> types[0] >> types[1] >> types[2] >> types[3];
      const bool is_list = types[0] == "list";
      elements.back().names.insert(types[is_list ? 3 : 1]);
      elements.back().properties.push_back(
          {is_list ? ply_type_bytes(types[1]) : 0, ply_type_bytes(types[is_list ? 2 : 0])});
    }
  }
  const auto has = [&](const char* name, const char* property) {
    const auto element = std::ranges::find(elements, name, &PlyElement::name);
    return element != elements.end() && element->names.contains(property);
  };
  if (!has("vertex", "x") || !has("vertex", "y") || !has("vertex", "z"))
    throw BadMesh("has no vertices with x, y and z; export it again");
  if (!has("face", "vertex_indices") && !has("face", "vertex_index"))
    throw BadMesh("has no faces with vertex_indices; export it again, as a surface");
  require_few_faces(std::max<std::int64_t>(std::ranges::find(elements, "face", &PlyElement::name)->count, 0));
  for (const PlyElement& element : elements) {
    for (std::int64_t index = 0; index < element.count && !element.properties.empty(); ++index) {
      if (!skip_ply_entry(file, element, format)) {
        throw BadMesh(fmt::format("is cut short at {} {} of {}; export it again", element.name, index + 1,
                                  element.count));
      }
    }
  }
}

}  // namespace slipstream::io
