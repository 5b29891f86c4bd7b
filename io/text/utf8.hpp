// Converts text from users to valid UTF-8, for file formats that require it.
#pragma once

#include <boost/nowide/convert.hpp>
#include <string>

namespace slipstream::io {

/// A file name may be in any encoding. Bytes that are not UTF-8 become the replacement character.
inline std::string valid_utf8(const std::string& text) {
  return boost::nowide::narrow(boost::nowide::widen(text));
}

}  // namespace slipstream::io
