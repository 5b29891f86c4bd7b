// Reads a PLY file. Assimp is not used here, because versions 5.2 and 6.0 both return a wrong shape, with no
// error, for one that is cut short, wraps its lines, or has another element before the vertices.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "io/mesh/contents.hpp"
#include "io/mesh/formats.hpp"

namespace slipstream::io {
namespace {

struct PlyType {
  std::size_t bytes = 0;
  double (*load)(const char* bytes) = nullptr;
};

template <class Number>
constexpr PlyType ply_type{sizeof(Number), [](const char* bytes) {
                             Number number{};
                             std::memcpy(&number, bytes, sizeof number);
                             return static_cast<double>(number);
                           }};

struct PlyProperty {
  /// The first three are the axes of a vertex.
  enum Role { x, y, z, corners, unused };

  PlyType length;  ///< Its size is 0 unless the property is a list.
  PlyType value;
  Role role = unused;
};

struct PlyElement {
  std::string name;
  std::uint32_t count = 0;
  std::vector<PlyProperty> properties{};
};

struct PlyHeader {
  std::string format;
  std::vector<PlyElement> elements;
};

PlyType read_ply_type(std::string_view name, const Words& words) {
  static const std::map<std::string_view, PlyType> types{
      {"char", ply_type<std::int8_t>},     {"int8", ply_type<std::int8_t>},
      {"uchar", ply_type<std::uint8_t>},   {"uint8", ply_type<std::uint8_t>},
      {"short", ply_type<std::int16_t>},   {"int16", ply_type<std::int16_t>},
      {"ushort", ply_type<std::uint16_t>}, {"uint16", ply_type<std::uint16_t>},
      {"int", ply_type<std::int32_t>},     {"int32", ply_type<std::int32_t>},
      {"uint", ply_type<std::uint32_t>},   {"uint32", ply_type<std::uint32_t>},
      {"int64", ply_type<std::int64_t>},   {"uint64", ply_type<std::uint64_t>},
      {"float", ply_type<float>},          {"float32", ply_type<float>},
      {"double", ply_type<double>},        {"float64", ply_type<double>}};
  const auto found = types.find(name);
  if (found == types.end()) words.refuse("has a property of an unknown type", name);
  return found->second;
}

bool is_count(double number) {
  return number >= 0 && number <= std::numeric_limits<std::uint32_t>::max() && number == std::floor(number);
}

PlyProperty read_ply_property(Words& words, std::string_view element) {
  PlyProperty property;
  std::string_view type = words.next();
  const bool is_list = type == "list";
  if (is_list) {
    property.length = read_ply_type(words.next(), words);
    type = words.next();
  }
  property.value = read_ply_type(type, words);
  const std::string_view name = words.next();
  if (element == "vertex" && !is_list && (name == "x" || name == "y" || name == "z"))
    property.role = static_cast<PlyProperty::Role>(name[0] - 'x');
  if (element == "face" && is_list && (name == "vertex_indices" || name == "vertex_index"))
    property.role = PlyProperty::corners;
  return property;
}

void require_ply_surface(const PlyHeader& header) {
  const auto has_one = [&](PlyProperty::Role role) {
    std::ptrdiff_t count = 0;
    for (const PlyElement& element : header.elements)
      count += std::ranges::count(element.properties, role, &PlyProperty::role);
    return count == 1;
  };
  if (header.format != "ascii" && header.format != "binary_little_endian" &&
      header.format != "binary_big_endian")
    throw BadMesh("has no known format in its header; export it again");
  if (!has_one(PlyProperty::x) || !has_one(PlyProperty::y) || !has_one(PlyProperty::z))
    throw BadMesh("has no vertices with one x, y and z; export it again");
  if (!has_one(PlyProperty::corners))
    throw BadMesh("has no faces with one list of vertex_indices; export it again, as a surface");
}

/// Leaves `lines` at the first byte after the header.
PlyHeader read_ply_header(Words& lines) {
  if (lines.rest().find("end_header") == std::string_view::npos)
    throw BadMesh("is cut short in its header, or is not PLY; export it again");
  PlyHeader header;
  for (std::string_view keyword; keyword != "end_header" && !lines.rest().empty();) {
    const std::int64_t line = lines.line();
    Words words(lines.rest_of_line(), line);
    keyword = words.next();
    if (keyword == "format") header.format = words.next();
    if (keyword == "element") {
      PlyElement& element = header.elements.emplace_back(PlyElement{std::string(words.next())});
      const std::string_view count = words.next();
      if (!is_count(words.number(count))) words.refuse("is damaged: an element needs a count", count);
      element.count = static_cast<std::uint32_t>(words.number(count));
    }
    if (keyword == "property" && !header.elements.empty()) {
      PlyElement& element = header.elements.back();
      element.properties.push_back(read_ply_property(words, element.name));
    }
  }
  require_ply_surface(header);
  return header;
}

/// Reads the values after the header, in any of the three formats.
class PlyBody {
 public:
  PlyBody(const Words& after_header, std::string_view format)
      : words_(after_header),
        bytes_(after_header.rest()),
        is_text_(format == "ascii"),
        is_swapped_((format == "binary_big_endian") != (std::endian::native == std::endian::big)) {}

  void read(const PlyElement& element, Polygons& polygons) {
    element_ = &element;
    for (entry_ = 0; entry_ < element.count && !element.properties.empty(); ++entry_) {
      if (element.name == "vertex") polygons.points.emplace_back();
      for (const PlyProperty& property : element.properties) read(property, polygons);
      if (is_text_) finish_line();
    }
  }

  /// More numbers mean that the header counts too few vertices or faces.
  void require_end() {
    const std::string_view word = is_text_ ? words_.next() : "";
    if (word.find_first_of("0123456789") == 0) words_.refuse("has more values than its header counts", word);
  }

 private:
  void read(const PlyProperty& property, Polygons& polygons) {
    const std::uint32_t length = property.length.bytes == 0 ? 1 : next_count(property.length);
    if (property.role == PlyProperty::corners) polygons.sizes.push_back(length);
    for (std::uint32_t index = 0; index < length; ++index) {
      if (property.role == PlyProperty::unused) {
        take(property.value);
      } else if (property.role == PlyProperty::corners) {
        polygons.corners.push_back(next_count(property.value));
      } else {
        const std::string_view value = take(property.value);
        polygons.points.back()[property.role] =
            static_cast<float>(is_text_ ? words_.coordinate(value) : load(property.value, value));
      }
    }
  }

  /// An entry may take several lines, and its last may have values that the header does not declare. If those
  /// belong to the next entry instead, the file runs out early and is refused.
  void finish_line() {
    if (!Words(words_.rest_of_line()).next().empty()) has_long_lines_ = true;
  }

  /// Returns the word or the bytes of the next value.
  std::string_view take(const PlyType& type) {
    const std::string_view value = is_text_ ? words_.next() : bytes_.substr(0, type.bytes);
    if (value.size() < (is_text_ ? 1 : type.bytes))
      refuse(has_long_lines_ ? "has lines with more values than its header declares, and is cut short"
                             : "is cut short");
    if (!is_text_) bytes_.remove_prefix(type.bytes);
    return value;
  }

  double load(const PlyType& type, std::string_view value) const {
    if (!is_swapped_) return type.load(value.data());
    return type.load(std::string(value.rbegin(), value.rend()).data());
  }

  std::uint32_t next_count(const PlyType& type) {
    const std::string_view value = take(type);
    const double number = is_text_ ? words_.number(value) : load(type, value);
    if (!is_count(number)) refuse(fmt::format("is damaged: it has {} for a count or an index", number));
    return static_cast<std::uint32_t>(number);
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw BadMesh(fmt::format("{} at {:.40} {} of {}; export it again", problem, element_->name, entry_ + 1,
                              element_->count));
  }

  Words words_;
  std::string_view bytes_;
  bool is_text_;
  bool is_swapped_;
  bool has_long_lines_ = false;
  const PlyElement* element_ = nullptr;
  std::uint32_t entry_ = 0;
};

}  // namespace

Polygons read_ply(const Path& path) {
  const std::string contents = to_utf8(read_contents(path));
  Words lines(contents);
  const PlyHeader header = read_ply_header(lines);
  PlyBody body(lines, header.format);
  Polygons polygons;
  for (const PlyElement& element : header.elements) body.read(element, polygons);
  body.require_end();
  return polygons;
}

}  // namespace slipstream::io
