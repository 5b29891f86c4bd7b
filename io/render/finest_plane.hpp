// Merges the boxes of a slice or a 2D frame into one uniform plane, for a picture.
#pragma once

#include "io/encoder.hpp"

namespace slipstream::io {

class FinestPlane {
 public:
  /// A plane is not refined beyond this many points, which is about the size of an 8K video's frame.
  static constexpr std::size_t max_points = std::size_t{1} << 25;

  /// The series must outlive the plane.
  explicit FinestPlane(const Series& series);

  int normal() const { return normal_; }
  int across() const { return normal_ == 0 ? 1 : 0; }
  int up() const { return normal_ == 2 ? 1 : 2; }
  /// The plane has the spacing of this level. Finer boxes appear as the means that this level holds.
  int level() const { return level_; }
  /// Returns where the cells of that level lie along the normal, in metres.
  double position() const;

  /// Returns the first field's scalar at each point, row by row, from the finest box that covers the point.
  std::vector<double> values(Boxes frame) const;

 private:
  const Series& series_;
  int normal_;
  int level_;
};

}  // namespace slipstream::io
