// Prepares an STL file for Assimp, which needs the binary form with exactly as many triangles as it counts.
// Assimp's own reading of the text form overlooks a file that is cut short, and rounds numbers inexactly.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/endian/conversion.hpp>

#include "io/mesh/contents.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/importer.hpp"

namespace slipstream::io {
namespace {

constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = stl_title_bytes + 4;
/// A triangle's record has a normal and three corners in single precision, and two spare bytes.
constexpr std::size_t stl_record_bytes = 50;

bool has_binary_bytes(std::string_view bytes) {
  return std::ranges::any_of(bytes, [](unsigned char c) { return c < '\t'; });
}

/// A binary file may start with "solid" too, but the highest byte of its triangle count is not a letter.
bool is_binary_stl(const std::string& start) {
  const std::string text = to_utf8(start);
  const bool has_facet = boost::icontains(text, "outer loop") && boost::icontains(text, "vertex");
  return !has_facet && has_binary_bytes(std::string_view(start).substr(0, stl_header_bytes));
}

std::uint32_t stated_triangles(std::string_view bytes) {
  if (bytes.size() < stl_header_bytes) throw BadMesh("is cut short in its header; export it again");
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&bytes[stl_title_bytes]));
}

std::string_view records_of_binary(std::string_view bytes) {
  const std::size_t stated = stated_triangles(bytes);
  bytes.remove_prefix(stl_header_bytes);
  const std::size_t present = bytes.size() / stl_record_bytes;
  if (present < stated) {
    throw BadMesh(fmt::format("is cut short, or is not STL: it has {} of its {} triangles; export it again",
                              present, stated));
  }
  // Some programs state too few triangles, or none. Others add a note or padding, which is not a triangle.
  // Padding of zeros is kept, as triangles of no size, because the checksums in checkpoints include them.
  const std::string_view tail = bytes.substr(stated * stl_record_bytes);
  const bool has_more = stated == 0 || tail.find_first_not_of('\0') == std::string_view::npos ||
                        (tail.size() % stl_record_bytes == 0 && has_binary_bytes(tail));
  return bytes.substr(0, (has_more ? present : stated) * stl_record_bytes);
}

/// `keyword` is in lower case.
bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {}, [](char letter) { return letter | ('a' - 'A'); });
}

/// Moves past "solid" or "endsolid" and the name after it, if `word` starts one of those lines.
bool skip_solid_line(std::string_view word, std::string_view keyword, Words& words) {
  if (!is_keyword(word.substr(0, keyword.size()), keyword)) return false;
  words.rest_of_line();
  return true;
}

std::string records_of_text(std::string_view text) {
  const char* const no_end =
      "is cut short, or is not STL: it does not end with \"endsolid\"; export it again";
  if (!boost::icontains(text.substr(text.size() - std::min<std::size_t>(text.size(), 4096)), "endsolid"))
    throw BadMesh(no_end);
  std::string records;
  std::vector<std::array<float, 3>> corners;
  bool has_ended = false;
  Words words(text);
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (is_keyword(word, "vertex")) {
      for (float& value : corners.emplace_back()) value = static_cast<float>(words.coordinate(words.next()));
    } else if (is_keyword(word, "endloop")) {
      if (corners.size() != 3) words.refuse("is damaged: a facet needs three vertices", word);
      records.append(sizeof corners[0], '\0');
      records.append(reinterpret_cast<const char*>(corners.data()), 3 * sizeof corners[0]).append(2, '\0');
      corners.clear();
    } else if (!corners.empty()) {
      words.refuse("is damaged: it needs \"vertex\" or \"endloop\"", word);
    } else if (skip_solid_line(word, "endsolid", words)) {
      has_ended = true;
    } else if (skip_solid_line(word, "solid", words) || is_keyword(word, "facet")) {
      has_ended = false;
    }
  }
  if (!has_ended || !corners.empty()) throw BadMesh(no_end);
  return records;
}

/// Assimp 5 cannot read an STL file of over 4 GiB, so it gets the triangles in batches.
Polygons import_records(std::string_view records) {
  constexpr std::size_t batch_bytes = 65'536 * stl_record_bytes;
  require_few_triangles(records.size() / stl_record_bytes);
  Polygons polygons;
  for (std::size_t at = 0; at < records.size(); at += batch_bytes) {
    const std::string_view batch = records.substr(at, batch_bytes);
    std::string file(stl_header_bytes, '\0');
    boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(&file[stl_title_bytes]),
                                    batch.size() / stl_record_bytes);
    import_checked(file.append(batch), "stl", polygons);
  }
  return polygons;
}

}  // namespace

Polygons read_stl(const Path& path) {
  const std::string start = read_start(path, 1024);
  if (!is_binary_stl(start)) return import_records(records_of_text(to_utf8(read_contents(path))));
  // A file with too many triangles is refused before its gigabytes are read.
  const std::uint32_t stated = stated_triangles(start);
  if (std::filesystem::file_size(path) / stl_record_bytes >= stated) require_few_triangles(stated);
  return import_records(records_of_binary(read_contents(path)));
}

}  // namespace slipstream::io
