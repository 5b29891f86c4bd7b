#include "io/render/solids.hpp"

#include <vtkMath.h>

#include <algorithm>
#include <cmath>

#include "io/comm/communicator.hpp"

namespace slipstream::io {
namespace {

Extent within(const Extent& extent, const Extent& domain) {
  Extent shared;
  for (int axis = 0; axis < 3; ++axis) {
    shared.low[axis] = std::max(extent.low[axis], domain.low[axis]);
    shared.high[axis] = std::min(extent.high[axis], domain.high[axis]);
  }
  return shared;
}

/// The rays that can meet a solid lie from `low` up to, but not including, `high`.
struct Outline {
  std::array<int, 2> low{};
  std::array<int, 2> high{};

  Outline(const Camera& camera, const Extent& extent) {
    const std::array all{camera.rays_across(), camera.rays_up()};
    low = all;
    for (int corner = 0; corner < 8; ++corner) {
      const auto ray = camera.project(extent.corner(corner));
      for (int side = 0; side < 2; ++side) {
        const int place = ray ? static_cast<int>(std::clamp<double>((*ray)[side], 0, all[side] - 1)) : 0;
        low[side] = std::min(low[side], place);
        high[side] = std::max(high[side], ray ? place + 1 : all[side]);
      }
    }
  }
};

/// Returns where a ray first sees a solid. Where a face of the domain cuts the solid, it sees that face.
std::optional<Solid::Crossing> first_sight(const Scene& scene, const Solid& solid, const Position& ray,
                                           std::vector<Solid::Crossing>& crossings) {
  const Position& from = scene.camera.position;
  Solid::Crossing face{0, true, ray};
  double end = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = (scene.domain.low[axis] - from[axis]) / ray[axis];
    const double high = (scene.domain.high[axis] - from[axis]) / ray[axis];
    if (std::min(low, high) > face.depth) {
      face = {std::min(low, high), true, {}};
      face.normal[axis] = 1;
    }
    end = std::min(end, std::max(low, high));
  }
  if (!(face.depth < end)) return std::nullopt;
  solid.cross(from, ray, crossings);
  int inside = 0;
  auto next = crossings.begin();
  for (; next != crossings.end() && next->depth < face.depth; ++next) inside += next->enters ? 1 : -1;
  if (!solid.is_duct && inside > 0 && next != crossings.end() && face.depth > 0) return face;
  while (solid.is_duct && next != crossings.end() && next->enters) ++next;
  if (next == crossings.end() || next->depth > end) return std::nullopt;
  return *next;
}

/// Traces some solids of a scene, a row of rays at a time.
class SolidTracer {
 public:
  SolidTracer(const Scene& scene, std::vector<Solid> solids) : scene_(scene), solids_(std::move(solids)) {
    for (const Solid& solid : solids_)
      outlines_.emplace_back(scene.camera, within(solid.extent, scene.domain));
  }

  int rows() const { return solids_.empty() ? 0 : scene_.camera.rays_up(); }

  void trace_row(int y, std::vector<RayHit>& image) const {
    const Camera& camera = scene_.camera;
    std::vector<Solid::Crossing> crossings;
    for (std::size_t number = 0; number < solids_.size(); ++number) {
      const auto [low, high] = outlines_[number];
      const Solid& solid = solids_[number];
      for (int x = low[0]; x < high[0] && y >= low[1] && y < high[1]; ++x) {
        const Position ray = camera.ray(x, y);
        const std::optional<Solid::Crossing> seen = first_sight(scene_, solid, ray, crossings);
        if (!seen) continue;
        const double* normal = seen->normal.data();
        const double scale = -std::copysign(1 / vtkMath::Norm(normal), vtkMath::Dot(normal, ray.data()));
        const auto towards = [&](const Position& side) {
          return static_cast<float>(scale * vtkMath::Dot(normal, side.data()));
        };
        RayHit& hit = image[std::int64_t{y} * camera.rays_across() + x];
        hit = RayHit::nearer(hit, RayHit::of(static_cast<float>(seen->depth), towards(camera.right),
                                             towards(camera.up), solid.is_opaque ? 1 : 0));
      }
    }
  }

 private:
  const Scene& scene_;
  std::vector<Solid> solids_;
  std::vector<Outline> outlines_;
};

}  // namespace

std::vector<RayHit> trace_solids(const Scene& scene, ThreadPool& pool) {
  std::vector<Solid> fixed = scene.solids;
  std::erase_if(fixed, [](const Solid& solid) { return solid.at != nullptr; });
  const SolidTracer tracer(scene, std::move(fixed));
  std::vector<RayHit> image(scene.camera.rays());
  std::vector<std::future<void>> rows(tracer.rows());
  for (int y = 0; y < tracer.rows(); ++y) rows[y] = pool.submit([&, y] { tracer.trace_row(y, image); });
  wait_for_all(rows);
  return image;
}

void trace_moving_solids(const Scene& scene, std::int64_t step, std::vector<RayHit>& image) {
  for (const Solid& solid : scene.solids) {
    if (!solid.at) continue;
    const SolidTracer tracer(scene, solid.at(step));
    for (int y = 0; y < tracer.rows(); ++y) tracer.trace_row(y, image);
  }
}

}  // namespace slipstream::io
