// Draws a plane of values with a title, its extent and a colour bar.
#include <fmt/format.h>

#include "io/render/canvas.hpp"
#include "io/render/finest_plane.hpp"
#include "io/render/painter.hpp"

namespace slipstream::io {
namespace {

class PlanePainter final : public Painter {
 public:
  explicit PlanePainter(const Series& series) : series_(series), plane_(series) {}

  Picture take(Boxes frame) override { return picture_of(plane_.values(frame)); }

  Picture take_uniform(Boxes frame, double value) override {
    std::vector<double> values = plane_.values(frame);
    std::ranges::replace_if(
        values, [](double own) { return !std::isnan(own); }, value);
    return picture_of(std::move(values));
  }

  std::size_t picture_bytes() const override {
    return sizeof(double) * points(plane_.across()) * points(plane_.up());
  }

 private:
  int points(int axis) const { return series_.points[axis] << plane_.level(); }

  /// Rows run from the bottom up.
  Picture picture_of(std::vector<double> values) const {
    Picture picture;
    for (const double value : values) {
      if (std::isfinite(value)) widen(picture.values, {value, value});
    }
    picture.draw = [this, values = std::move(values)](const Stamp& stamp, const Range& colours) {
      return draw(values, stamp, ColourMap(colours));
    };
    return picture;
  }

  std::string describe(int axis) const {
    const double width = series_.points[axis] == 1 ? series_.thickness : series_.spacing;
    const double low = series_.origin[axis] - width / 2;
    const Range extent{low, low + series_.points[axis] * width};
    return fmt::format("{} from {} to {} m", "xyz"[axis], tick_label(extent.low, extent),
                       tick_label(extent.high, extent));
  }

  std::string title(const Stamp& stamp) const {
    const int normal = plane_.normal();
    std::string time = fmt::format("t = {:.6g} s", stamp.time);
    if (normal == 2 && series_.origin[2] == 0) return time;
    return fmt::format("{}, {} = {:.6g} m", time, "xyz"[normal], plane_.position());
  }

  std::string draw(const std::vector<double>& values, const Stamp& stamp, const ColourMap& map) const {
    constexpr int font_size = 16;
    constexpr int gap = 8;
    constexpr int line_height = font_size + gap;
    constexpr int wanted_width = 1100;
    constexpr int wanted_height = 800;
    constexpr int min_width = 640;
    constexpr int foot = 4 * line_height + 2 * gap;
    const int across = points(plane_.across());
    const int up = points(plane_.up());
    const int zoom = std::max(1, std::min(wanted_width / across, wanted_height / up));
    const int width = zoom * across;
    // Video encoders need an even width and height.
    const int middle = (std::max(width, min_width) + 1) / 2 + 2 * gap;
    const int top = (foot + zoom * up + 1) / 2 * 2;
    Canvas canvas(2 * middle, top + line_height + gap, font_size);

    const int left = middle - width / 2;
    for (int y = 0; y < up; ++y) {
      Colour* row = &canvas.at(left, foot + zoom * y);
      for (int x = 0; x < across; ++x)
        std::fill_n(row + zoom * x, zoom, map(values[std::int64_t{y} * across + x]));
      for (int copy = 1; copy < zoom; ++copy)
        std::copy_n(row, width, &canvas.at(left, foot + zoom * y + copy));
    }
    canvas.print(title(stamp), middle, top + gap / 2);
    canvas.print(fmt::format("Across: {}. Up: {}", describe(plane_.across()), describe(plane_.up())), middle,
                 foot - line_height);
    canvas.draw_colour_bar(map, label_of(series_.fields.front()), middle, 30 * font_size);
    return canvas.png();
  }

  const Series& series_;
  FinestPlane plane_;
};

}  // namespace

std::unique_ptr<Painter> make_plane_painter(const Series& series) {
  return std::make_unique<PlanePainter>(series);
}

}  // namespace slipstream::io
