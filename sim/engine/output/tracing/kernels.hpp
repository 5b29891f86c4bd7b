// The kernels that find where the rays of a picture first meet an isosurface.
//
// Positions count the points of one box of a stream. A cube has the eight points from its own index on as its
// corners, and the field is trilinear within it. What a ray finds in a cube depends only on that cube, so a
// picture is the same on any split.
#pragma once

#include <cmath>
#include <limits>

#include "gpu/thread_blocks.hpp"
#include "io/render/ray_hit.hpp"

namespace slipstream::engine::tracing {

using Vector = std::array<float, 3>;

/// A ray skips whole bricks of 8 x 8 x 8 cubes that the surface does not cross.
inline constexpr int brick_shift = 3;
inline constexpr int brick_side = 1 << brick_shift;

/// The values of a field at some points. NaN stands for a solid cell, and infinity for one that a finer box
/// shows.
struct Volume {
  float* values = nullptr;
  gpu::Box points;
  std::array<std::int64_t, 3> strides{};

  SLIPSTREAM_PORTABLE float& operator()(const gpu::Index& point) const {
    return values[(point[0] - points.low[0]) * strides[0] + (point[1] - points.low[1]) * strides[1] +
                  (point[2] - points.low[2]) * strides[2]];
  }
};

SLIPSTREAM_PORTABLE bool exists(float value) {
  return value - value == 0;  // NOLINT(misc-redundant-expression): it is false for NaN and the infinities.
}

/// Removes the points that a finer box shows.
struct Blank {
  Volume field;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& point) const {
    field(point) = std::numeric_limits<float>::infinity();
  }
};

/// A partition's cubes, and the bricks that hold them.
struct Surface {
  Volume field;
  float value = 0;
  gpu::Box cubes;
  gpu::Box bricks;
  std::uint8_t* is_crossed = nullptr;  ///< It has a flag for each brick.
};

struct FindBricks {
  Surface surface;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& brick) const {
    gpu::Box corners;
    for (int axis = 0; axis < 3; ++axis) {
      corners.low[axis] = std::max(brick[axis] * brick_side, surface.cubes.low[axis]);
      corners.high[axis] = std::min((brick[axis] + 1) * brick_side, surface.cubes.high[axis]) + 1;
    }
    int sides = 0;
    for (int z = corners.low[2]; z < corners.high[2]; ++z) {
      for (int y = corners.low[1]; y < corners.high[1]; ++y) {
        for (int x = corners.low[0]; x < corners.high[0]; ++x) {
          const float value = surface.field({x, y, z});
          if (exists(value)) sides |= (value < surface.value ? 1 : 0) | (value >= surface.value ? 2 : 0);
        }
      }
    }
    surface.is_crossed[surface.bricks.linear_index(brick)] = sides == 3 ? 1 : 0;
  }
};

/// The points `origin + depth * direction`. No component of the direction is 0.
struct Ray {
  Vector origin;
  Vector direction;
  Vector inverse;

  SLIPSTREAM_PORTABLE float depth_at(int axis, int plane) const {
    return (static_cast<float>(plane) - origin[axis]) * inverse[axis];
  }

  /// Returns the depths at which the ray enters and leaves some cubes.
  SLIPSTREAM_PORTABLE std::array<float, 2> span_in(const gpu::Box& cubes) const {
    std::array<float, 2> span{0, 1};
    SLIPSTREAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float low = depth_at(axis, cubes.low[axis]);
      const float high = depth_at(axis, cubes.high[axis]);
      span = {std::max(span[0], std::min(low, high)), std::min(span[1], std::max(low, high))};
    }
    return span;
  }

  /// Returns the cube that the ray is in just after a depth within its span. Rounding may put the position in
  /// a neighbour, so the depths of the faces decide. That also ensures that the ray leaves the cube later.
  SLIPSTREAM_PORTABLE gpu::Index cube_after(float depth, const gpu::Box& cubes) const {
    gpu::Index cube{0, 0, 0};
    SLIPSTREAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool rises = direction[axis] > 0;
      const float position =
          std::clamp(origin[axis] + depth * direction[axis], static_cast<float>(cubes.low[axis]),
                     static_cast<float>(cubes.high[axis] - 1));
      int index = static_cast<int>(position);
      while (index + 1 < cubes.high[axis] && (depth_at(axis, index + 1) <= depth) == rises) ++index;
      while (index > cubes.low[axis] && (depth_at(axis, index) <= depth) != rises) --index;
      cube[axis] = index;
    }
    return cube;
  }
};

/// The values at the corners of a cube, with x running fastest.
struct Corners {
  std::array<float, 8> values;

  SLIPSTREAM_PORTABLE static gpu::Index point(const gpu::Index& cube, int corner) {
    return {cube[0] + (corner & 1), cube[1] + (corner >> 1 & 1), cube[2] + (corner >> 2)};
  }

  template <class Field>
  SLIPSTREAM_PORTABLE static Corners of(const gpu::Index& cube, const Field& field) {
    Corners corners{};
    SLIPSTREAM_UNROLL
    for (int corner = 0; corner < 8; ++corner) corners.values[corner] = field(point(cube, corner));
    return corners;
  }

  SLIPSTREAM_PORTABLE bool are_crossed_by(float value) const {
    int sides = 0;
    SLIPSTREAM_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      if (values[corner] > std::numeric_limits<float>::max()) return false;
      sides |= (values[corner] < value ? 1 : 0) | (values[corner] >= value ? 2 : 0);
    }
    return sides == 3;
  }

  /// Returns the trilinear weight of the corners that exist, and their weighted sum.
  SLIPSTREAM_PORTABLE std::array<float, 2> weigh(const Vector& place) const {
    std::array<float, 2> sums{0, 0};
    SLIPSTREAM_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      // The least weight gives a value to a side of the cube that has no corner.
      const auto along = [&](int axis) {
        return std::max((corner >> axis & 1) != 0 ? place[axis] : 1 - place[axis], 1e-7F);
      };
      const float weight = along(0) * along(1) * along(2);
      if (exists(values[corner])) sums = {sums[0] + weight, sums[1] + weight * values[corner]};
    }
    return sums;
  }

  /// Leaving out the solid corners keeps the field continuous, and lets the surface run on into the body.
  SLIPSTREAM_PORTABLE float at(const Vector& place) const {
    const auto [weight, sum] = weigh(place);
    return sum / weight;
  }
};

/// Its index is that of a ray. It keeps the nearer of the image's hit and its own.
struct TraceRays {
  Surface surface;
  Volume colours;
  Vector origin{};
  /// A ray's direction is `corner + x * across + y * up`. Depth 1 lies beyond all cubes.
  Vector corner{};
  Vector across{};
  Vector up{};
  std::array<Vector, 2> screen{};  ///< These unit vectors point to the right and up.
  int width = 0;
  io::RayHit* image = nullptr;

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const gpu::Index& index) const {
    Ray ray{origin, {0, 0, 0}, {0, 0, 0}};
    SLIPSTREAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float along = corner[axis] + static_cast<float>(index[0]) * across[axis] +
                          static_cast<float>(index[1]) * up[axis];
      ray.direction[axis] = along == 0 ? 1e-12F : along;
      ray.inverse[axis] = 1 / ray.direction[axis];
    }
    auto [depth, end] = ray.span_in(surface.cubes);
    while (depth < end) {
      const gpu::Index cube = ray.cube_after(depth, surface.cubes);
      const gpu::Index brick{cube[0] >> brick_shift, cube[1] >> brick_shift, cube[2] >> brick_shift};
      const bool is_near = surface.is_crossed[surface.bricks.linear_index(brick)] != 0;
      const int side = is_near ? 1 : +brick_side;
      const gpu::Index low{cube[0] & -side, cube[1] & -side, cube[2] & -side};
      const float next = ray.span_in({low, {low[0] + side, low[1] + side, low[2] + side}})[1];
      if (is_near) {
        if (const float found = find_hit(ray, cube, depth, next); found >= 0) {
          io::RayHit& hit = image[std::int64_t{index[1]} * width + index[0]];
          hit = io::RayHit::nearer(hit, describe_hit(ray, cube, found));
          return;
        }
      }
      depth = next;
    }
  }

 private:
  SLIPSTREAM_PORTABLE static Vector place_in(const gpu::Index& cube, const Ray& ray, float depth) {
    const auto along = [&](int axis) {
      return ray.origin[axis] - static_cast<float>(cube[axis]) + depth * ray.direction[axis];
    };
    return {along(0), along(1), along(2)};
  }

  /// Returns the depth of the first crossing between two depths in a cube, or -1.
  SLIPSTREAM_PORTABLE float find_hit(const Ray& ray, const gpu::Index& cube, float first, float last) const {
    const Corners corners = Corners::of(cube, surface.field);
    if (!corners.are_crossed_by(surface.value)) return -1;
    const auto is_below = [&](float depth) { return corners.at(place_in(cube, ray, depth)) < surface.value; };
    // Along a ray the field is cubic, so it may cross the value and come back within one cube.
    constexpr int parts = 4;
    constexpr int halvings = 6;
    const bool starts_below = is_below(first);
    float before = first;
    for (int part = 1; part <= parts; ++part) {
      float after = part == parts ? last : first + (last - first) * static_cast<float>(part) / parts;
      if (is_below(after) != starts_below) {
        for (int halving = 0; halving < halvings; ++halving) {
          const float middle = (before + after) / 2;
          const bool is_before = is_below(middle) == starts_below;
          before = is_before ? middle : before;
          after = is_before ? after : middle;
        }
        const float depth = (before + after) / 2;
        return corners.weigh(place_in(cube, ray, depth))[0] > 0.1F ? depth : -1;
      }
      before = after;
    }
    return -1;
  }

  /// Returns the central difference at a point, or a one-sided one where a neighbour is missing.
  SLIPSTREAM_PORTABLE float slope(const gpu::Index& point, int axis) const {
    const Volume& field = surface.field;
    const float* own = &field(point);
    const bool has_before = point[axis] > field.points.low[axis] && exists(own[-field.strides[axis]]);
    const bool has_after = point[axis] + 1 < field.points.high[axis] && exists(own[field.strides[axis]]);
    const float difference =
        own[has_after ? field.strides[axis] : 0] - own[has_before ? -field.strides[axis] : 0];
    return has_before && has_after ? difference / 2 : difference;
  }

  SLIPSTREAM_PORTABLE io::RayHit describe_hit(const Ray& ray, const gpu::Index& cube, float depth) const {
    const Vector place = place_in(cube, ray, depth);
    Vector normal{0, 0, 0};
    float largest = 0;
    SLIPSTREAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      normal[axis] = Corners::of(cube, [&](const gpu::Index& point) { return slope(point, axis); }).at(place);
      largest = std::max(largest, std::abs(normal[axis]));
    }
    const auto dot = [](const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
    const float colour = Corners::of(cube, colours).at(place);
    if (!(largest > 0 && exists(largest))) return io::RayHit::of(depth, 0, 0, colour);
    normal = {normal[0] / largest, normal[1] / largest,
              normal[2] / largest};  // Its square cannot underflow now.
    const float scale = (dot(normal, ray.direction) > 0 ? -1.0F : 1.0F) / std::sqrt(dot(normal, normal));
    return io::RayHit::of(depth, scale * dot(normal, screen[0]), scale * dot(normal, screen[1]), colour);
  }
};

}  // namespace slipstream::engine::tracing
