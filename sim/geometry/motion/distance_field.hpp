// Samples the signed distance from a body's surface, so that a device can cut links with it in any posture.
#pragma once

#include "sim/geometry/body.hpp"
#include "sim/geometry/motion/distance_view.hpp"

namespace slipstream::geometry {

/// The samples are called nodes. They are half a cell apart, along the grid's axes in the body's given place.
class DistanceField {
 public:
  /// Thinner parts are made this many cells thick. Otherwise they could fall between the nodes.
  static constexpr double min_thickness = 0.7;
  /// A rod or a grain that falls between the nodes is made this many cells thick.
  static constexpr double rod_thickness = 0.9;

  /// `cells` is the grid in which the body moves. Throws InputError if the body is far too large for it.
  DistanceField(const Body& body, const Grid& cells);

  /// The nodes are the centres of this grid's cells.
  const Grid& nodes() const { return nodes_; }
  const std::vector<std::int8_t>& values() const { return values_; }
  DistanceView view() const { return {values_.data(), nodes_.cells, beyond_}; }
  bool has_thin_parts() const { return has_thin_parts_; }
  bool has_thin_rods() const { return has_thin_rods_; }
  /// Returns the distance of a point in cells, which is negative in the solid.
  double operator()(const Point& point) const;
  /// Returns about `count` of the solid nodes that lie beside a fluid one.
  std::vector<Point> surface_points(std::size_t count) const;
  /// Returns the volume within the body and some bounds, in cells.
  double volume(const Bounds& bounds) const;

 private:
  void measure_line(const Body& body, const Index& start, int axis, std::span<const std::uint8_t> solid,
                    std::span<std::uint8_t> gaps, std::span<std::int8_t> thin);
  void spread();
  std::vector<Point> find_missed_parts(const Body& body) const;
  void add_ball(const Point& centre);

  Grid nodes_;
  std::int8_t beyond_;
  std::vector<std::int8_t> values_;
  bool has_thin_parts_ = false;
  bool has_thin_rods_ = false;
};

}  // namespace slipstream::geometry
