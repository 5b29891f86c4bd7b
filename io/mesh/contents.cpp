#include "io/mesh/contents.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "io/mesh/mesh.hpp"

namespace slipstream::io {
namespace {

/// Control characters count as blanks, since old programs end a text with NUL or Ctrl-Z.
bool is_blank(char letter) {
  return static_cast<unsigned char>(letter) <= ' ';
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  std::string with_point;
  if (const std::size_t comma = word.find(','); comma != std::string_view::npos && comma + 1 < word.size()) {
    with_point = word;
    with_point[comma] = '.';
    word = with_point;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

void require_few_bytes(std::uintmax_t count) {
  if (count > max_mesh_bytes) {
    throw BadMesh(fmt::format("is larger than the limit of {} GiB; export it more coarsely, or as binary STL",
                              max_mesh_bytes >> 30));
  }
}

std::string read_start(const Path& path, std::size_t count) {
  // zlib passes a file that is not gzipped through unchanged.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw BadMesh("cannot be read: " + std::generic_category().message(errno));
  constexpr std::size_t block = 1 << 20;
  std::string bytes;
  bytes.reserve(std::min<std::size_t>(count, std::filesystem::file_size(path) + block));
  int status = Z_OK;
  for (int got = 1; got > 0 && status == Z_OK && bytes.size() < count;) {
    const std::size_t size = bytes.size();
    bytes.resize(std::min(count, size + block));
    got = gzread(file.get(), &bytes[size], bytes.size() - size);
    bytes.resize(size + std::max(got, 0));
    gzerror(file.get(), &status);  // From zlib 1.3.2 on, the next read would clear it.
  }
  if (status == Z_ERRNO) throw BadMesh("cannot be read: " + std::generic_category().message(errno));
  if (status != Z_OK) throw BadMesh("is gzipped, and is damaged or cut short; copy or compress it again");
  return bytes;
}

std::string read_contents(const Path& path) {
  std::string bytes = read_start(path, max_mesh_bytes + 1);
  if (bytes.empty()) throw BadMesh("is empty; export it again");
  require_few_bytes(bytes.size());
  return bytes;
}

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  const bool is_big_endian = bytes.starts_with("\xFE\xFF");
  if (!is_big_endian && !bytes.starts_with("\xFF\xFE")) return bytes;
  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    units += static_cast<char16_t>(is_big_endian ? first << 8 | second : second << 8 | first);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string_view Words::next() {
  while (!rest_.empty() && is_blank(rest_.front())) {
    if (rest_.front() == '\n' || (rest_.front() == '\r' && !rest_.starts_with("\r\n"))) ++line_;
    rest_.remove_prefix(1);
  }
  const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, is_blank));
  rest_.remove_prefix(word.size());
  return word;
}

std::string_view Words::rest_of_line() {
  const std::string_view text(rest_.begin(),
                              std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }));
  rest_.remove_prefix(text.size());
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  ++line_;
  return text;
}

double Words::number(std::string_view word) const {
  const std::optional<double> value = parse_number(word);
  if (!value) refuse("is damaged: it needs a number", word);
  return *value;
}

double Words::coordinate(std::string_view word) const {
  if (word.empty()) refuse("is cut short: a vertex needs three coordinates", word);
  const std::optional<double> value = parse_number(word);
  if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max()))
    refuse("has a vertex that is not finite or not a number", word);
  return *value;
}

void Words::refuse(std::string_view problem, std::string_view word) const {
  std::string shown(word.substr(0, 40));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  if (!shown.empty()) shown = fmt::format(", at \"{}\"", shown);
  throw BadMesh(fmt::format("{}, in line {}{}; export it again", problem, line_, shown));
}

}  // namespace slipstream::io
