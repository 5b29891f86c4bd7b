// Draws a plane of values with a title, its extent and a colour bar.
#pragma once

#include "io/sink.hpp"

namespace slipstream::io {

struct Plot {
  struct Axis {
    char name = 'x';
    int points = 1;
    Range extent;  ///< It is in metres.
  };

  std::string title;
  std::string label;  ///< It labels the colour bar.
  Axis across;
  Axis up;
  Range range;                     ///< A range symmetric about 0 gets a diverging colour map.
  std::span<const double> values;  ///< Rows run from the bottom up. NaN is drawn grey.
};

/// Returns the bytes of a PNG file.
std::string draw(const Plot& plot);

}  // namespace slipstream::io
