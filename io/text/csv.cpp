#include "io/text/csv.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "io/text/utf8.hpp"

namespace slipstream::io {
namespace {

bool looks_like_a_formula(std::string_view text) {
  if (text.find_first_of("=+-@\t\r") != 0) return false;
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

}  // namespace

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    const std::string text = valid_utf8(looks_like_a_formula(cell) ? '\'' + cell : cell);
    if (&cell != cells.data()) line += ',';
    line += text.find_first_of(",\"\r\n") == std::string::npos
                ? text
                : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
  }
  return line + '\n';
}

}  // namespace slipstream::io
