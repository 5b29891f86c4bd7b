// The error for a program that breaks a rule of the library.
#pragma once

#include <stdexcept>
#include <string>

namespace slipstream::detail {

inline void require(bool holds, const std::string& rule) {
  if (!holds) throw std::invalid_argument("the program uses Slipstream wrongly: " + rule);
}

}  // namespace slipstream::detail
