#include "io/render/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>

#include "io/text/utf8.hpp"

namespace slipstream::io {
namespace {

/// These are the edges of the plot area, in pixels.
namespace page {
constexpr double left = 90;
constexpr double right = 740;
constexpr double top = 64;
constexpr double bottom = 410;
constexpr double line_height = 18;
}  // namespace page

std::string svg_text(double x, double y, const std::string& words, std::string_view attributes = "") {
  std::string text = valid_utf8(words);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');  // XML forbids most control characters.
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                     boost::property_tree::xml_parser::encode_char_entities(text));
}

std::string svg_line(double x, double y, double to_x, double to_y, std::string_view attributes) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", x, y, to_x, to_y, attributes);
}

/// Returns 1, 2 or 5 times a power of ten, such that the range spans at most ten intervals.
double tick_interval(double range) {
  const double power = std::pow(10, std::floor(std::log10(range)) - 1);
  return power * (range <= 20 * power ? 2 : range <= 50 * power ? 5 : 10);
}

struct Scales {
  double widest = 1;
  double highest = 1e-9;

  double x(double value) const { return std::lerp(page::left, page::right, value / widest); }
  double y(double value) const { return std::lerp(page::bottom, page::top, value / highest); }
};

std::string draw_axes(const Chart& chart, const Scales& scales) {
  constexpr const char* centred = "text-anchor='middle'";
  std::string svg = svg_text(page::left, page::top - 38, chart.title, "font-size='17'");
  const double interval = tick_interval(scales.highest);
  for (int tick = 0; tick * interval <= scales.highest; ++tick) {
    const double y = scales.y(tick * interval);
    svg += svg_line(page::left, y, page::right, y, tick == 0 ? "stroke='black'" : "stroke='#ddd'") +
           svg_text(page::left - 8, y + 4, fmt::format("{:.7g}", tick * interval), "text-anchor='end'");
  }
  for (const Chart::Point& point : chart.lines.at(0).points)
    svg += svg_text(scales.x(point.x), page::bottom + 18, fmt::format("{:g}", point.x), centred);
  return svg + svg_text((page::left + page::right) / 2, page::bottom + 38, chart.x_label, centred) +
         svg_text(-(page::top + page::bottom) / 2, 22, chart.y_label,
                  "text-anchor='middle' transform='rotate(-90)'");
}

std::string draw_line(const Chart::Line& line, std::size_t number, const Scales& scales) {
  // These are Okabe and Ito's colours, which colour-blind readers can tell apart.
  const char* colour = line.is_guide ? "#777" : std::array{"#0072b2", "#d55e00", "#009e73"}[number % 3];
  const std::string stroke =
      fmt::format("stroke='{}' stroke-width='2'{}", colour, line.is_guide ? " stroke-dasharray='6 4'" : "");
  const double key = page::left + 170 * static_cast<double>(number);
  std::string svg = svg_line(key, page::top - 16, key + 28, page::top - 16, stroke) +
                    svg_text(key + 36, page::top - 12, line.label);
  for (std::size_t index = 0; index < line.points.size(); ++index) {
    const Chart::Point& point = line.points[index];
    const double x = scales.x(point.x);
    if (index > 0 && !point.is_hollow)
      svg += svg_line(scales.x(line.points[index - 1].x), scales.y(line.points[index - 1].y), x,
                      scales.y(point.y), stroke);
    if (line.is_guide) continue;
    if (!point.label.empty()) svg += svg_text(x - 8, scales.y(point.y) - 8, point.label, "text-anchor='end'");
    svg += svg_line(x, scales.y(point.min), x, scales.y(point.max), stroke) +
           fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='4' fill='{}' {}/>\n", x, scales.y(point.y),
                       point.is_hollow ? "white" : colour, stroke);
  }
  return svg;
}

}  // namespace

std::string to_svg(const Chart& chart) {
  Scales scales;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) {
      scales.widest = std::max(scales.widest, 1.05 * point.x);
      scales.highest = std::max({scales.highest, 1.2 * point.y, point.max});
    }
  }
  std::string body = draw_axes(chart, scales);
  for (std::size_t number = 0; number < chart.lines.size(); ++number)
    body += draw_line(chart.lines[number], number, scales);
  double y = page::bottom + 50;
  for (const std::string& note : chart.notes)
    body += svg_text(20, y += page::line_height, note, "font-size='12'");
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='{}' font-family='sans-serif' "
      "font-size='13'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
      y + page::line_height, body);
}

}  // namespace slipstream::io
