// Draws a plane of values with a title, its extent and a colour bar.
#pragma once

#include "io/sink.hpp"

namespace slipstream::io {

struct Plot {
  struct Axis {
    char name = 'x';
    int points = 1;
    Range extent;  ///< In metres.
  };

  std::string title;
  std::string label;  ///< Of the colour bar.
  Axis across;
  Axis up;
  Range range;                     ///< One that is even about 0 gets a map with a neutral middle.
  std::span<const double> values;  ///< Row by row from the bottom. NaN is drawn grey.
};

/// The bytes of a PNG file.
std::string draw(const Plot& plot);

}  // namespace slipstream::io
