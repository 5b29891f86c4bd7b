// The contents of a mesh file: its bytes, and the words and numbers of a text format.
#pragma once

#include <string>

#include "io/files/atomic_file.hpp"

namespace slipstream::io {

inline constexpr std::uintmax_t max_mesh_bytes = std::uintmax_t{8} << 30;

/// Throws BadMesh if a file, once it is unpacked, may not have so many bytes.
void require_few_bytes(std::uintmax_t count);

/// Returns up to `count` bytes from the start of a file, which is unpacked if it is gzipped. Throws BadMesh.
std::string read_start(const Path& path, std::size_t count);
/// Returns the whole file, unpacked in the same way. Throws BadMesh if it is empty or too large.
std::string read_contents(const Path& path);

/// Converts text to UTF-8 with no byte order mark. Text without such a mark is returned as it is.
std::string to_utf8(std::string bytes);

/// Walks through the words of a text. Lines may end in LF, CRLF or CR.
class Words {
 public:
  explicit Words(std::string_view text, std::int64_t line = 1) : rest_(text), line_(line) {}

  /// Returns the next word, or an empty one at the end of the text.
  std::string_view next();
  /// Returns what is left of the current line, and moves to the start of the next.
  std::string_view rest_of_line();
  std::string_view rest() const { return rest_; }
  std::int64_t line() const { return line_; }

  /// Parses a word of the current line, which may have a decimal comma. Throws BadMesh.
  double number(std::string_view word) const;
  /// The same, for a number that must be finite in single precision.
  double coordinate(std::string_view word) const;
  /// Throws a BadMesh that names the current line and quotes `word`.
  [[noreturn]] void refuse(std::string_view problem, std::string_view word) const;

 private:
  std::string_view rest_;
  std::int64_t line_;
};

}  // namespace slipstream::io
