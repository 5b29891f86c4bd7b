// What one ray of a picture in 3D has met. Devices write it, so it is small and has only inline functions.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace slipstream::io {

/// From the top down, the bits hold the nearness, the normal and the value. So the nearer of two hits is the
/// greater number, in whichever order they are compared. Zero bits mean that the ray has met nothing.
struct RayHit {
  static constexpr int fraction_bits = 17;  ///< The value keeps this many of a float's 23.

  std::uint64_t bits = 0;

  /// The depth is from 0 to 1. `right` and `up` are components of the unit normal that faces the camera.
  static constexpr RayHit of(float depth, float right, float up, float value) {
    const auto steps = [](float share, std::uint64_t most) {
      const float raised = share * static_cast<float>(most) + 0.5F;
      return share > 0 ? share < 1 ? static_cast<std::uint64_t>(raised) : most : 0;
    };
    return {(1 + steps(1 - depth, max_nearness - 1)) << 42 | steps((right + 1) / 2, 254) << 34 |
            steps((up + 1) / 2, 254) << 26 | std::bit_cast<std::uint32_t>(value) >> 6};
  }
  static constexpr RayHit nearer(RayHit one, RayHit other) { return one.bits > other.bits ? one : other; }

  constexpr bool exists() const { return bits != 0; }
  constexpr float depth() const { return 1 - static_cast<float>((bits >> 42) - 1) / (max_nearness - 1); }
  constexpr float right() const { return static_cast<float>(bits >> 34 & 255) / 127 - 1; }
  constexpr float up() const { return static_cast<float>(bits >> 26 & 255) / 127 - 1; }
  constexpr float value() const { return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 6)); }

 private:
  static constexpr std::uint64_t max_nearness = (1 << 22) - 1;
};

/// Merges an image into another by depth.
inline void keep_nearer(std::span<RayHit> image, std::span<const RayHit> other) {
  for (std::size_t ray = 0; ray < image.size(); ++ray) image[ray] = RayHit::nearer(image[ray], other[ray]);
}

}  // namespace slipstream::io
