#include "io/render/plot.hpp"

#include <fmt/format.h>
#include <vtkColorTransferFunction.h>
#include <vtkFreeTypeTools.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGWriter.h>
#include <vtkTextProperty.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace slipstream::io {
namespace {

using Colour = std::array<unsigned char, 3>;

constexpr int font_size = 16;
constexpr int gap = 8;
constexpr int line_height = font_size + gap;

class ColourMap {
 public:
  explicit ColourMap(bool diverges) {
    const vtkNew<vtkColorTransferFunction> map;
    if (diverges) {  // This is Moreland's cool-to-warm map (2009).
      map->SetColorSpaceToDiverging();
      map->AddRGBPoint(0, 0.230, 0.299, 0.754);
      map->AddRGBPoint(1, 0.706, 0.016, 0.150);
    } else {  // This is viridis, by Smith and van der Walt (2015), sampled at each eighth.
      constexpr std::array anchors{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
      map->SetColorSpaceToLab();
      for (int index = 0; index < std::ssize(anchors); ++index) {
        const auto channel = [&](int shift) { return (anchors[index] >> shift & 0xff) / 255.0; };
        map->AddRGBPoint(index / 8.0, channel(16), channel(8), channel(0));
      }
    }
    for (std::size_t index = 0; index < colours_.size(); ++index)
      std::copy_n(map->MapValue(static_cast<double>(index) / 256), 3, colours_[index].begin());
  }

  /// Returns the colour for a fraction of the range, clamped to [0, 1]. NaN is grey.
  Colour operator()(double share) const {
    return std::isnan(share) ? Colour{128, 128, 128}
                             : colours_[std::lround(256 * std::clamp(share, 0.0, 1.0))];
  }

 private:
  std::array<Colour, 257> colours_{};
};

/// An RGB image that starts white. Its y axis points up.
class Canvas {
 public:
  Canvas(int width, int height) : width_(width), height_(height) {
    image_->SetDimensions(width, height, 1);
    image_->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    pixels_ = static_cast<Colour*>(image_->GetScalarPointer());
    std::fill_n(pixels_, std::int64_t{width} * height, Colour{255, 255, 255});
  }

  Colour& at(int x, int y) { return pixels_[std::int64_t{y} * width_ + x]; }

  /// Draws the text centred on `x`.
  void print(const std::string& text, int x, int baseline) {
    static std::mutex mutex;  // VTK has one font cache for all threads.
    const std::lock_guard lock(mutex);
    const vtkNew<vtkTextProperty> style;
    style->SetFontSize(font_size);
    const vtkNew<vtkImageData> glyphs;
    std::array<int, 2> size{};
    constexpr int dots_an_inch = 72;
    vtkFreeTypeTools::GetInstance()->RenderString(style, text, dots_an_inch, glyphs, size.data());
    const int* extent = glyphs->GetExtent();
    x -= size[0] / 2;
    for (int row = extent[2]; row <= extent[3]; ++row) {
      for (int column = extent[0]; column <= extent[1]; ++column) {
        const int to_x = x + column;
        const int to_y = baseline + row;
        if (to_x < 0 || to_x >= width_ || to_y < 0 || to_y >= height_) continue;
        const int ink = static_cast<const unsigned char*>(glyphs->GetScalarPointer(column, row, 0))[3];
        for (unsigned char& channel : at(to_x, to_y)) channel = channel * (255 - ink) / 255;
      }
    }
  }

  std::string png() const {
    const vtkNew<vtkPNGWriter> writer;
    writer->SetInputData(image_);
    writer->SetCompressionLevel(3);
    writer->WriteToMemoryOn();
    writer->Write();
    vtkUnsignedCharArray* bytes = writer->GetResult();
    return {bytes->Begin(), bytes->End()};
  }

 private:
  int width_;
  int height_;
  vtkNew<vtkImageData> image_;
  Colour* pixels_ = nullptr;
};

/// Formats a tick's value with enough digits to tell it from the other ticks.
std::string tick_label(double value, const Range& range) {
  const double width = range.high - range.low;
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const int digits = std::clamp(3 + static_cast<int>(std::lround(std::log10(size / width))), 3, 15);
  return fmt::format("{:.{}g}", std::abs(value) < 1e-9 * width ? 0 : value, digits);
}

void draw_colour_bar(Canvas& canvas, const Plot& plot, const ColourMap& map, int middle) {
  constexpr int length = 480;
  constexpr int ticks = 5;
  constexpr int bottom = gap + 2 * line_height;
  const int start = middle - length / 2;
  for (int x = 0; x <= length; ++x) {
    for (int y = 0; y < font_size; ++y)
      canvas.at(start + x, bottom + y) = map(static_cast<double>(x) / length);
  }
  for (int tick = 0; tick < ticks; ++tick) {
    const int x = start + length * tick / (ticks - 1);
    for (int y = 1; y <= gap / 2; ++y) canvas.at(x, bottom - y) = {};
    canvas.print(tick_label(std::lerp(plot.range.low, plot.range.high, tick / (ticks - 1.0)), plot.range), x,
                 gap + line_height);
  }
  canvas.print(plot.label, middle, gap);
}

}  // namespace

std::string draw(const Plot& plot) {
  constexpr int wanted_width = 1100;
  constexpr int wanted_height = 800;
  constexpr int min_width = 640;
  constexpr int margin = 2 * gap;
  constexpr int foot = 4 * line_height + 2 * gap;
  const int zoom = std::max(1, std::min(wanted_width / plot.across.points, wanted_height / plot.up.points));
  const int width = zoom * plot.across.points;
  const int height = zoom * plot.up.points;
  // Video encoders need an even width and height.
  const int middle = (std::max(width, min_width) + 1) / 2 + margin;
  const int top = (foot + height + 1) / 2 * 2;
  Canvas canvas(2 * middle, top + line_height + gap);

  const ColourMap map(plot.range.low == -plot.range.high);
  for (int y = 0; y < height; ++y) {
    const double* row = &plot.values[std::int64_t{y / zoom} * plot.across.points];
    for (int x = 0; x < width; ++x) {
      canvas.at(middle - width / 2 + x, foot + y) =
          map((row[x / zoom] - plot.range.low) / (plot.range.high - plot.range.low));
    }
  }
  const auto describe = [](const Plot::Axis& axis) {
    return fmt::format("{} from {} to {} m", axis.name, tick_label(axis.extent.low, axis.extent),
                       tick_label(axis.extent.high, axis.extent));
  };
  canvas.print(plot.title, middle, top + gap / 2);
  canvas.print(fmt::format("Across: {}. Up: {}", describe(plot.across), describe(plot.up)), middle,
               foot - line_height);
  draw_colour_bar(canvas, plot, map, middle);
  return canvas.png();
}

}  // namespace slipstream::io
