#include "sim/geometry/shapes/wrappers.hpp"

#include <algorithm>

namespace slipstream::geometry {
namespace {

void append_mesh(io::Mesh& all, const io::Mesh& one, const Point& shift) {
  const auto start = static_cast<std::uint32_t>(all.points.size());
  for (const Point& point : one.points) all.points.push_back(point + shift);
  for (const auto& [a, b, c] : one.triangles) all.triangles.push_back({start + a, start + b, start + c});
}

class MovedShape final : public Shape {
 public:
  MovedShape(std::shared_ptr<const Shape> shape, const Motion& motion)
      : shape_(std::move(shape)), motion_(motion) {
    for (const Point& point : shape_->surface().points) bounds_.add(motion_(point));
  }

  Bounds bounds() const override { return bounds_; }

  Crossings crossings(const Segment& segment) const override {
    Crossings found = shape_->crossings(
        {motion_.undone(segment.from), motion_.turned_back(segment.along), segment.first, segment.last});
    for (Crossing& crossing : found) crossing.normal = motion_.turned(crossing.normal);
    return found;
  }

  bool comes_near(const Point& point, double distance) const override {
    return shape_->comes_near(motion_.undone(point), distance);
  }

  io::Mesh surface() const override {
    io::Mesh mesh = shape_->surface();
    std::ranges::transform(mesh.points, mesh.points.begin(), motion_);
    return mesh;
  }

 private:
  std::shared_ptr<const Shape> shape_;
  Motion motion_;
  Bounds bounds_;
};

class RowOfShapes final : public Shape {
 public:
  RowOfShapes(std::shared_ptr<const Shape> shape, int count, const Point& step)
      : shape_(std::move(shape)), count_(count), step_(step), first_(shape_->bounds()), bounds_(first_) {
    bounds_.add(first_.low + (count - 1) * step);
    bounds_.add(first_.high + (count - 1) * step);
  }

  Bounds bounds() const override { return bounds_; }

  Crossings crossings(const Segment& segment) const override {
    const Point slack = 1e-6 * length(bounds_.size()) * Point{1, 1, 1};
    const auto [first, last] = clip(segment, {bounds_.low - slack, bounds_.high + slack});
    Crossings found;
    if (!(first <= last)) return found;
    Bounds reach;
    for (const double end : {first, last}) reach.add(segment.from + end * segment.along);
    for (auto [copy, end] = copies_in({reach.low - slack, reach.high + slack}); copy < end; ++copy) {
      const Crossings own =
          shape_->crossings({segment.from - copy * step_, segment.along, segment.first, segment.last});
      found.insert(found.end(), own.begin(), own.end());
    }
    std::ranges::stable_sort(found, {}, &Crossing::at);
    return found;
  }

  bool comes_near(const Point& point, double distance) const override {
    const Point reach = distance * Point{1, 1, 1};
    for (auto [copy, end] = copies_in({point - reach, point + reach}); copy < end; ++copy) {
      if (shape_->comes_near(point - copy * step_, distance)) return true;
    }
    return false;
  }

  io::Mesh surface() const override { return repeated(shape_->surface()); }
  io::Mesh preview() const override { return repeated(shape_->preview()); }

 private:
  /// Returns the range of the copies whose bounds overlap `region`.
  std::pair<int, int> copies_in(const Bounds& region) const {
    const auto [first, last] =
        clip({{}, step_, 0, count_ - 1.0}, {region.low - first_.high, region.high - first_.low});
    return first <= last ? std::pair(static_cast<int>(std::ceil(first)), static_cast<int>(last) + 1)
                         : std::pair(0, 0);
  }

  io::Mesh repeated(const io::Mesh& one) const {
    io::Mesh all;
    for (int copy = 0; copy < count_; ++copy) append_mesh(all, one, copy * step_);
    return all;
  }

  std::shared_ptr<const Shape> shape_;
  int count_;
  Point step_;
  Bounds first_;
  Bounds bounds_;
};

class UnionOfShapes final : public Shape {
 public:
  explicit UnionOfShapes(std::vector<std::unique_ptr<Shape>> parts) : parts_(std::move(parts)) {
    for (const auto& part : parts_) {
      bounds_.add(part->bounds().low);
      bounds_.add(part->bounds().high);
    }
  }

  Bounds bounds() const override { return bounds_; }

  Crossings crossings(const Segment& segment) const override {
    Crossings found;
    for (const auto& part : parts_) {
      const Crossings own = part->crossings(segment);
      found.insert(found.end(), own.begin(), own.end());
    }
    std::ranges::stable_sort(found, {}, &Crossing::at);
    return found;
  }

  bool comes_near(const Point& point, double distance) const override {
    return std::ranges::any_of(parts_, [&](const auto& part) { return part->comes_near(point, distance); });
  }

  io::Mesh surface() const override {
    io::Mesh all;
    for (const auto& part : parts_) append_mesh(all, part->surface(), {});
    return all;
  }

 private:
  std::vector<std::unique_ptr<Shape>> parts_;
  Bounds bounds_;
};

}  // namespace

Point turn_vector(const Point& vector, const Point& axis, double radians) {
  const Point along = dot(vector, axis) * axis;
  return along + std::cos(radians) * (vector - along) + std::sin(radians) * cross(axis, vector);
}

Motion turn_about(const Point& pivot, const Point& axis, double radians, const Point& shift) {
  Motion motion{.pivot = pivot, .shift = shift};
  for (Point& column : motion.columns) column = turn_vector(column, axis, radians);
  return motion;
}

std::unique_ptr<Shape> make_ring(const std::shared_ptr<const Shape>& shape, int count, const Point& centre,
                                 const Point& axis, double radians) {
  std::vector<std::unique_ptr<Shape>> copies(count);
  for (int copy = 0; copy < count; ++copy)
    copies[copy] = make_moved(shape, turn_about(centre, axis, copy * radians));
  return std::make_unique<UnionOfShapes>(std::move(copies));
}

std::unique_ptr<Shape> make_moved(std::shared_ptr<const Shape> shape, const Motion& motion) {
  return std::make_unique<MovedShape>(std::move(shape), motion);
}

std::unique_ptr<Shape> make_row(std::shared_ptr<const Shape> shape, int count, const Point& step) {
  return std::make_unique<RowOfShapes>(std::move(shape), count, step);
}

}  // namespace slipstream::geometry
