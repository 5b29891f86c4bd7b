// What a picture in 3D shows besides its isosurface, and from where.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace slipstream::io {

using Position = std::array<double, 3>;

/// A box along the axes, in metres.
struct Extent {
  Position low{};
  Position high{};

  Position corner(int number) const {
    return {(number & 1) != 0 ? high[0] : low[0], (number & 2) != 0 ? high[1] : low[1],
            (number & 4) != 0 ? high[2] : low[2]};
  }
};

/// What a case says of the camera. Whatever it leaves out is chosen to frame the subject.
struct CameraChoice {
  std::optional<Position> position{};
  std::optional<Position> target{};
  std::optional<Position> up{};
  double angle = 30;  ///< The vertical field of view, in degrees.
  std::array<int, 2> size{1280, 720};
};

struct Camera {
  /// Each pixel is the mean of this many rays along each side, which smooths the edges.
  static constexpr int rays_a_side = 2;

  std::array<int, 2> size{};  ///< It is in pixels.
  Position position{};
  Position forward{};  ///< It is a unit vector, as are the next two.
  Position right{};
  Position up{};
  double slope = 0;  ///< The angle between neighbouring rays in the middle of the picture.
  double reach = 0;  ///< Depths are fractions of this distance along `forward`.

  int rays_across() const { return rays_a_side * size[0]; }
  int rays_up() const { return rays_a_side * size[1]; }
  std::size_t rays() const { return std::size_t{1} * rays_across() * rays_up(); }
  /// Returns the way from the position to depth 1, for a ray counted from the lower left corner.
  Position ray(double x, double y) const;
  /// Returns the ray through a point, or nothing if the point is not in front of the camera.
  std::optional<std::array<double, 2>> project(const Position& point) const;
};

/// Aims a camera at `subject`, so that `domain` is within its reach. By default a stream along `downstream`
/// runs from left to right. Throws std::invalid_argument, with the end of a sentence about the camera.
Camera aim_camera(const CameraChoice& choice, const Extent& subject, const Extent& domain,
                  const Position& downstream);

/// A body, as a picture sees it.
struct Solid {
  struct Crossing {
    double depth = 0;
    bool enters = false;
    Position normal{};  ///< It has any length and either sign.
  };

  Extent extent{};
  bool is_duct = false;    ///< Only the far wall of a duct is drawn.
  bool is_opaque = false;  ///< A body in which the fields exist lets the isosurface shine through.
  /// Lists the crossings of the whole line `from + depth * along`, in order. Any thread may call it.
  std::function<void(const Position& from, const Position& along, std::vector<Crossing>& found)> cross{};
  /// If the body moves, this returns it at any step, with its periodic images. `extent` then holds its whole
  /// way.
  std::function<std::vector<Solid>(std::int64_t step)> at{};
};

struct Scene {
  Camera camera{};
  Extent domain{};  ///< The solids are cut off at its faces.
  std::vector<Solid> solids{};
};

/// Returns what a picture should show by default: the solids and their wake, or else the whole domain.
Extent subject_of(const Scene& scene, const Position& downstream);

}  // namespace slipstream::io
