#include "io/mesh/plain_obj.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <cmath>
#include <fstream>
#include <sstream>
#include <utility>

#include "io/mesh/mesh.hpp"

namespace slipstream::io {

std::string plain_obj(const Path& path) {
  std::ifstream file(path);
  if (!file) throw BadMesh("cannot be read: " + std::generic_category().message(errno));
  std::string plain;
  std::string statement;
  std::int64_t number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    statement += boost::trim_copy(line.substr(0, line.find('#')));
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      plain += '\n';  // VTK's messages keep the file's line numbers.
      continue;
    }
    std::istringstream words(std::exchange(statement, ""));
    std::string word;
    words >> word;
    if (word == "f") {
      for (plain += 'f'; words >> word;) plain += ' ' + word.substr(0, word.find('/'));
    } else if (word == "v") {
      plain += 'v';
      for (int axis = 0; axis < 3; ++axis) {
        double value = 0;
        if (!(words >> word)) throw BadMesh(fmt::format("is cut short in line {}; export it again", number));
        if (!boost::conversion::try_lexical_convert(word, value) || !std::isfinite(value)) {
          throw BadMesh(fmt::format(
              "has a vertex that is not finite or not a number, in line {}; export it again", number));
        }
        plain += ' ' + word;
      }
    }
    plain += '\n';
  }
  return plain;
}

}  // namespace slipstream::io
