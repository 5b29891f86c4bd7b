// A line chart as SVG.
#pragma once

#include <string>
#include <vector>

namespace slipstream::io {

/// Both axes start at 0. The horizontal axis is labelled at the points of the first line.
struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    double min = 0;  ///< `min` and `max` are the ends of the error bar.
    double max = 0;
    bool is_hollow = false;  ///< A hollow point is not joined to the previous one.
    std::string label{};
  };

  struct Line {
    std::string label;
    std::vector<Point> points{};
    bool is_guide = false;  ///< A guide is dashed and has no markers.
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines{};
  std::vector<std::string> notes{};
};

std::string to_svg(const Chart& chart);

}  // namespace slipstream::io
