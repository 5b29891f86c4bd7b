// Makes users' text fit for files that must be UTF-8.
#pragma once

#include <boost/nowide/convert.hpp>
#include <string>

namespace slipstream::io {

/// A file name may be in any encoding. Bytes that are not UTF-8 become the replacement character.
inline std::string valid_utf8(const std::string& text) {
  return boost::nowide::narrow(boost::nowide::widen(text));
}

}  // namespace slipstream::io
