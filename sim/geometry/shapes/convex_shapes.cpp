// Spheres, boxes and cylinders, which are intersected exactly.
#include "sim/geometry/shapes/loft.hpp"
#include "sim/geometry/shapes/shape.hpp"

namespace slipstream::geometry {
namespace {

constexpr int shown_facets = 96;

/// The part of a line that lies inside a convex shape. Each `within` function clips it further.
class Chord {
 public:
  /// Clips the chord to the t for which |from + t along| <= radius.
  Chord& within_radius(const Point& from, const Point& along, double radius) {
    const double squared = dot(along, along);
    const double nearest = squared > 0 ? -dot(from, along) / squared : 0;
    const Point miss = from + nearest * along;
    const double depth = radius * radius - dot(miss, miss);
    if (depth <= 0) return within({}, {});
    const auto end = [&](double at) { return Crossing{.at = at, .normal = from + at * along}; };
    if (squared == 0) return *this;
    return within(end(nearest - std::sqrt(depth / squared)), end(nearest + std::sqrt(depth / squared)));
  }

  /// Clips the chord to the t for which |(from + t along).normal| <= half.
  Chord& within_slab(const Point& from, const Point& along, const Point& normal, double half) {
    const double rate = dot(along, normal);
    if (rate == 0) return std::abs(dot(from, normal)) < half ? *this : within({}, {});
    const double middle = -dot(from, normal) / rate;
    return within({.at = middle - half / std::abs(rate), .normal = normal},
                  {.at = middle + half / std::abs(rate), .normal = normal});
  }

  Crossings ends_on(const Segment& segment) {
    first_.sign = 1;
    last_.sign = -1;
    Crossings ends;
    for (const Crossing& end : {first_, last_}) {
      if (first_.at < last_.at && end.at >= segment.first && end.at <= segment.last) ends.push_back(end);
    }
    return ends;
  }

 private:
  Chord& within(const Crossing& first, const Crossing& last) {
    if (first.at > first_.at) first_ = first;
    if (last.at < last_.at) last_ = last;
    return *this;
  }

  Crossing first_{-endless};
  Crossing last_{endless};
};

class Sphere final : public Shape {
 public:
  Sphere(const Point& centre, double radius) : centre_(centre), radius_(radius) {}

  Bounds bounds() const override {
    return {centre_ - radius_ * Point{1, 1, 1}, centre_ + radius_ * Point{1, 1, 1}};
  }

  Crossings crossings(const Segment& segment) const override {
    return Chord().within_radius(segment.from - centre_, segment.along, radius_).ends_on(segment);
  }

  bool comes_near(const Point& point, double distance) const override {
    return std::abs(length(point - centre_) - radius_) <= distance;
  }

  io::Mesh surface() const override { return sphere_mesh(centre_, radius_, shown_facets); }

 private:
  Point centre_;
  double radius_;
};

class Cuboid final : public Shape {
 public:
  explicit Cuboid(const Bounds& bounds) : bounds_(bounds) {}

  Bounds bounds() const override { return bounds_; }

  Crossings crossings(const Segment& segment) const override {
    const Point from = segment.from - bounds_.middle();
    Chord chord;
    for (int axis = 0; axis < 3; ++axis)
      chord.within_slab(from, segment.along, unit(axis), bounds_.size()[axis] / 2);
    return chord.ends_on(segment);
  }

  bool comes_near(const Point& point, double distance) const override {
    const Point reach = distance * Point{1, 1, 1};
    const Bounds around{point - reach, point + reach};
    return bounds_.overlaps(around) && !bounds_.encloses(around);
  }

  io::Mesh surface() const override {
    const auto rectangle = [&low = bounds_.low, &high = bounds_.high](double z) {
      return Outline{{low[0], low[1], z}, {high[0], low[1], z}, {high[0], high[1], z}, {low[0], high[1], z}};
    };
    return sweep({rectangle(bounds_.low[2]), rectangle(bounds_.high[2])});
  }

 private:
  Bounds bounds_;
};

class Cylinder final : public Shape {
 public:
  Cylinder(const Point& centre, const Point& axis, double radius, double length)
      : centre_(centre), axis_(axis), radius_(radius), half_(length / 2) {}

  Bounds bounds() const override {
    Point reach{};
    for (int axis = 0; axis < 3; ++axis)
      reach[axis] = half_ * std::abs(axis_[axis]) + radius_ * length(across(unit(axis)));
    return {centre_ - reach, centre_ + reach};
  }

  Crossings crossings(const Segment& segment) const override {
    const Point from = segment.from - centre_;
    return Chord()
        .within_radius(across(from), across(segment.along), radius_)
        .within_slab(from, segment.along, axis_, half_)
        .ends_on(segment);
  }

  bool comes_near(const Point& point, double distance) const override {
    const Point from = point - centre_;
    return std::abs(std::max(length(across(from)) - radius_, std::abs(dot(from, axis_)) - half_)) <= distance;
  }

  io::Mesh surface() const override {
    return sweep({circle(centre_ - half_ * axis_, axis_, radius_, shown_facets),
                  circle(centre_ + half_ * axis_, axis_, radius_, shown_facets)});
  }

 private:
  Point across(const Point& vector) const { return vector - dot(vector, axis_) * axis_; }

  Point centre_;
  Point axis_;
  double radius_;
  double half_;
};

}  // namespace

std::unique_ptr<Shape> make_sphere(const Point& centre, double radius) {
  return std::make_unique<Sphere>(centre, radius);
}

std::unique_ptr<Shape> make_box(const Bounds& bounds) {
  return std::make_unique<Cuboid>(bounds);
}

std::unique_ptr<Shape> make_cylinder(const Point& centre, const Point& axis, double radius, double length) {
  return std::make_unique<Cylinder>(centre, axis, radius, length);
}

}  // namespace slipstream::geometry
