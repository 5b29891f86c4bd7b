// A line chart as SVG.
#pragma once

#include <string>
#include <vector>

namespace slipstream::io {

/// Both axes start at 0, and the horizontal one is marked at the points.
struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    double min = 0;  ///< The ends of its error bar.
    double max = 0;
    bool is_hollow = false;  ///< No line leads to it.
    std::string label{};
  };

  struct Line {
    std::string label;
    std::vector<Point> points{};
    bool is_guide = false;  ///< Dashed, and without marks.
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines{};
  std::vector<std::string> notes{};
};

std::string to_svg(const Chart& chart);

}  // namespace slipstream::io
