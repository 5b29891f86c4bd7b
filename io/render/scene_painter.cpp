// Lights the hits of a picture in 3D, and adds the bodies, the time and a colour bar.
#include <fmt/format.h>

#include "io/render/canvas.hpp"
#include "io/render/painter.hpp"
#include "io/render/solids.hpp"

namespace slipstream::io {
namespace {

using Shade = std::array<float, 3>;

Shade mix(const Shade& from, const Shade& to, float share) {
  return {from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]),
          from[2] + share * (to[2] - from[2])};
}

/// The mean depth of the hits around each pixel. What lies deeper than that is in a hollow, and gets less
/// light. Luft, Colditz and Deussen (2006) have the method.
class Surroundings {
 public:
  template <class HitAt>
  Surroundings(const Camera& camera, const HitAt& hit_at)
      : width_(camera.size[0]),
        radius_(std::max(1, camera.size[1] / 90)),
        sums_(std::size_t{1} * width_ * camera.size[1]) {
    const int height = camera.size[1];
    hollow_ = static_cast<float>(5 * radius_ * Camera::rays_a_side * camera.slope);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width_; ++x) {
        const RayHit hit = hit_at(Camera::rays_a_side * x, Camera::rays_a_side * y);
        if (hit.exists()) sums_[std::int64_t{y} * width_ + x] = {hit.depth(), 1};
      }
    }
    for (int pass = 0; pass < 2; ++pass) {
      blur(height, width_, width_, 1);
      blur(width_, 1, height, width_);
    }
  }

  /// Returns the share of the light that reaches a hit in a pixel.
  float openness(int x, int y, float depth) const {
    const auto [depths, weight] = sums_[std::int64_t{y} * width_ + x];
    const float excess =
        weight > 0.5F ? std::max(depth - depths / weight, 0.0F) / (hollow_ * depth + 1e-9F) : 0;
    return 1 - 0.7F * excess / (excess + 0.5F);
  }

 private:
  /// Sums over a window that slides along each of some lines.
  void blur(int lines, std::int64_t line_stride, int length, std::int64_t stride) {
    std::vector<std::array<double, 2>> totals(length + 1);
    for (int line = 0; line < lines; ++line) {
      std::array<float, 2>* first = &sums_[line * line_stride];
      for (int index = 0; index < length; ++index)
        totals[index + 1] = {totals[index][0] + first[index * stride][0],
                             totals[index][1] + first[index * stride][1]};
      for (int index = 0; index < length; ++index) {
        const auto& before = totals[std::max(index - radius_, 0)];
        const auto& after = totals[std::min(index + radius_ + 1, length)];
        first[index * stride] = {static_cast<float>(after[0] - before[0]),
                                 static_cast<float>(after[1] - before[1])};
      }
    }
  }

  int width_;
  int radius_;
  float hollow_ = 0;  ///< The depth of a deep hollow, as a fraction of its distance.
  std::vector<std::array<float, 2>> sums_;
};

/// One light is above and to the left of the camera, and a weaker one is at the camera.
Shade lit(const Shade& colour, RayHit hit, float openness) {
  const float right = hit.right();
  const float up = hit.up();
  const float facing = std::sqrt(std::max(1 - right * right - up * up, 0.0F));
  const float diffuse =
      0.36F + 0.50F * std::max(-0.35F * right + 0.62F * up + 0.70F * facing, 0.0F) + 0.26F * facing;
  float gloss = std::max(-0.19F * right + 0.336F * up + 0.922F * facing, 0.0F);
  for (int squaring = 0; squaring < 6; ++squaring) gloss *= std::min(gloss, 1.0F) * (gloss > 0.01F ? 1 : 0);
  const auto channel = [&](int index) {
    return std::min(openness * (diffuse * colour[index] + 60 * gloss), 255.0F);
  };
  return {channel(0), channel(1), channel(2)};
}

class ScenePainter final : public Painter {
 public:
  ScenePainter(const Series& series, ThreadPool& pool)
      : series_(series), camera_(series.scene->camera), pool_(pool) {}

  Picture take(Boxes frame) override {
    const std::span<const RayHit> hits = frame.front().hits;
    return picture_of({hits.begin(), hits.end()});
  }

  /// A uniform field has no isosurface.
  Picture take_uniform(Boxes /*frame*/, double /*value*/) override {
    return picture_of(std::vector<RayHit>(camera_.rays()));
  }

  std::size_t picture_bytes() const override { return camera_.rays() * sizeof(RayHit); }

 private:
  Picture picture_of(std::vector<RayHit> hits) {
    if (solids_.empty()) solids_ = trace_solids(*series_.scene, pool_);
    Picture picture;
    for (const RayHit hit : hits) {
      if (hit.exists() && std::isfinite(hit.value())) widen(picture.values, {hit.value(), hit.value()});
    }
    // A surface of one colour needs a range too, since it could not be drawn again later.
    if (std::optional<Range>& values = picture.values; values && values->low == values->high)
      values->high += std::max(std::abs(values->low), 1e-30) / 100;
    picture.draw = [this, hits = std::move(hits)](const Stamp& stamp, const Range& colours) {
      const Scene& scene = *series_.scene;
      if (std::ranges::none_of(scene.solids, [](const Solid& solid) { return solid.at != nullptr; }))
        return draw(hits, solids_, stamp, ColourMap(colours));
      std::vector<RayHit> solids = solids_;
      trace_moving_solids(scene, stamp.step, solids);
      return draw(hits, solids, stamp, ColourMap(colours));
    };
    return picture;
  }

  Shade shade(RayHit surface, RayHit solid, const ColourMap& map, const Shade& backdrop,
              const auto& openness) const {
    constexpr Shade metal{204, 209, 218};
    const auto lit_surface = [&] {
      const auto [red, green, blue] = map(surface.value());
      return lit({1.0F * red, 1.0F * green, 1.0F * blue}, surface, openness(surface));
    };
    if (surface.bits >= solid.bits) return surface.exists() ? lit_surface() : backdrop;
    if (solid.value() != 0) return lit(metal, solid, openness(solid));
    return mix(surface.exists() ? lit_surface() : backdrop, lit(metal, solid, 1),
               surface.exists() ? 0.25F : 0.6F);
  }

  std::string draw(const std::vector<RayHit>& hits, const std::vector<RayHit>& solids, const Stamp& stamp,
                   const ColourMap& map) const {
    constexpr int side = Camera::rays_a_side;
    const auto [width, height] = camera_.size;
    const auto ray = [&](int x, int y) { return std::int64_t{y} * camera_.rays_across() + x; };
    const Surroundings surroundings(camera_, [&](int x, int y) {
      const RayHit solid = solids[ray(x, y)];
      return solid.value() != 0 ? RayHit::nearer(hits[ray(x, y)], solid) : hits[ray(x, y)];
    });
    const int font_size = std::max(10, std::min(height / 45, width / 50));
    Canvas canvas(width, height, font_size);
    for (int y = 0; y < height; ++y) {
      const Shade backdrop = mix({255, 255, 255}, {222, 229, 238}, 1.0F * y / height);
      for (int x = 0; x < width; ++x) {
        const auto openness = [&](RayHit hit) { return surroundings.openness(x, y, hit.depth()); };
        Shade sum{};
        for (int index = 0; index < side * side; ++index) {
          const std::int64_t own = ray(side * x + index % side, side * y + index / side);
          const Shade part = shade(hits[own], solids[own], map, backdrop, openness);
          sum = {sum[0] + part[0], sum[1] + part[1], sum[2] + part[2]};
        }
        for (int channel = 0; channel < 3; ++channel)
          canvas.at(x, y)[channel] = static_cast<unsigned char>(sum[channel] / (side * side));
      }
    }
    const Field& field = series_.fields.front();
    canvas.print(fmt::format("t = {:.6g} s", stamp.time), font_size, height - 2 * font_size,
                 Canvas::Align::left);
    canvas.print(fmt::format("Surface: {} = {:.4g}", label_of(field), series_.iso_value), font_size,
                 height - 7 * font_size / 2, Canvas::Align::left);
    const int bar = std::min(22 * font_size, width - 6 * font_size);
    canvas.draw_colour_bar(map, label_of(series_.fields.back()), width - bar / 2 - 3 * font_size, bar);
    return canvas.png();
  }

  const Series& series_;
  const Camera& camera_;
  ThreadPool& pool_;
  std::vector<RayHit> solids_;  ///< The fixed ones are traced only once.
};

}  // namespace

std::unique_ptr<Painter> make_scene_painter(const Series& series, ThreadPool& pool) {
  return std::make_unique<ScenePainter>(series, pool);
}

}  // namespace slipstream::io
