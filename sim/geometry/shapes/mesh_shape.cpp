// A triangle mesh as a shape. Embree casts the rays.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <cstring>

#include "sim/geometry/shapes/shape.hpp"

namespace slipstream::geometry {
namespace {

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer cannot see how Embree's threads synchronise.
constexpr const char* embree_settings = "threads=1";
#else
constexpr const char* embree_settings = nullptr;
#endif

#if RTC_VERSION_MAJOR >= 4
using RayContext = RTCRayQueryContext;

void cast(RTCScene scene, RayContext* context, RTCRayHit* ray) {
  rtcInitRayQueryContext(context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = context;
  rtcIntersect1(scene, ray, &arguments);
}
#else
using RayContext = RTCIntersectContext;

void cast(RTCScene scene, RayContext* context, RTCRayHit* ray) {
  rtcInitIntersectContext(context);
  rtcIntersect1(scene, context, ray);
}
#endif

struct Collector {
  RayContext context;  ///< This must come first, so that Embree's pointer to it also points to the collector.
  Crossings* crossings;
};

/// Records a hit and then rejects it, so that the ray continues to the next hit.
void collect(const RTCFilterFunctionNArguments* arguments) {
  const RTCRay ray = rtcGetRayFromRayN(arguments->ray, arguments->N, 0);
  const RTCHit hit = rtcGetHitFromHitN(arguments->hit, arguments->N, 0);
  const bool enters = dot({ray.dir_x, ray.dir_y, ray.dir_z}, {hit.Ng_x, hit.Ng_y, hit.Ng_z}) < 0;
  reinterpret_cast<const Collector*>(arguments->context)
      ->crossings->push_back({ray.tfar, enters ? 1 : -1, hit.primID, {hit.Ng_x, hit.Ng_y, hit.Ng_z}});
  arguments->valid[0] = 0;
}

/// Embree works in single precision, so it sees the mesh centred and about one unit across.
class MeshShape final : public Shape {
 public:
  explicit MeshShape(io::Mesh mesh) : mesh_(std::move(mesh)) {
    for (const Point& point : mesh_.points) bounds_.add(point);
    scale_ = 1 / length(bounds_.size());
    require_no_error();
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* points = static_cast<std::array<float, 3>*>(rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), mesh_.points.size()));
    void* triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                              sizeof(io::Mesh::Triangle), mesh_.triangles.size());
    rtcAttachGeometry(scene_.get(), geometry);
    rtcReleaseGeometry(geometry);  // The scene holds it now.
    require_no_error();
    std::ranges::transform(mesh_.points, points,
                           [&](const Point& point) { return local(point - bounds_.middle()); });
    std::memcpy(triangles, mesh_.triangles.data(), mesh_.triangles.size() * sizeof(io::Mesh::Triangle));
    rtcSetGeometryIntersectFilterFunction(geometry, collect);
    rtcCommitGeometry(geometry);
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene_.get());
    require_no_error();
  }

  Bounds bounds() const override { return bounds_; }

  Crossings crossings(const Segment& segment) const override {
    // The ray starts just outside the mesh's bounding sphere, unless the segment starts later.
    const double pace = length(segment.along);
    const double nearest = dot(bounds_.middle() - segment.from, segment.along) / (pace * pace);
    const double first = std::max(segment.first, nearest - 0.51 / scale_ / pace);
    const Point start = segment.from + first * segment.along - bounds_.middle();
    Crossings found;
    // Embree aborts on a ray with huge numbers. A ray that starts this far out misses the mesh anyway. The
    // direction is scaled to a length near 1 by a power of two, which causes no rounding.
    if (first > segment.last || !(length(start) * scale_ < 1) || !std::isnormal(pace * scale_)) return found;
    const double stretch = std::ldexp(1.0, -std::ilogb(pace * scale_));
    const auto [x, y, z] = local(start);
    const auto [dx, dy, dz] = local(stretch * segment.along);
    const auto reach = static_cast<float>(std::min((segment.last - first) / stretch, 2.0));
    RTCRayHit ray{.ray = {x, y, z, 0, dx, dy, dz, 0, reach, ~0U, 0, 0}, .hit = {}};
    ray.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    Collector collector{{}, &found};
    cast(scene_.get(), &collector.context, &ray);
    for (Crossing& crossing : found) crossing.at = first + stretch * crossing.at;
    std::ranges::sort(found, {}, &Crossing::at);
    return found;
  }

  bool comes_near(const Point& point, double distance) const override {
    // Huge distances are too large for Embree. A bounding sphere answers those queries, because the whole
    // mesh lies within half a scaled unit of its middle.
    if (const double away = length(point - bounds_.middle()); !(std::max(away, distance) * scale_ < 1e9))
      return away <= distance + 1 / scale_;
    struct Search {
      const io::Mesh& mesh;
      Point point;
      double distance;
      bool found = false;
    } search{mesh_, point, distance};
    // Embree offers each triangle whose bounding box is near. A large slanted triangle may still be far away.
    const auto try_plane = [](RTCPointQueryFunctionArguments* arguments) {
      Search& it = *static_cast<Search*>(arguments->userPtr);
      const auto corner = [&](int index) {
        return it.mesh.points[it.mesh.triangles[arguments->primID][index]];
      };
      const Point normal = cross(corner(1) - corner(0), corner(2) - corner(0));
      it.found = it.found || std::abs(dot(normal, it.point - corner(0))) <= it.distance * length(normal);
      if (it.found) arguments->query->radius = 0;
      return it.found;
    };
    const auto [x, y, z] = local(point - bounds_.middle());
    RTCPointQuery query{x, y, z, 0, static_cast<float>(distance * scale_)};
    RTCPointQueryContext context{};
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene_.get(), &query, &context, try_plane, &search);
    return search.found;
  }

  io::Mesh surface() const override { return mesh_; }

 private:
  std::array<float, 3> local(const Point& vector) const {
    return {static_cast<float>(vector[0] * scale_), static_cast<float>(vector[1] * scale_),
            static_cast<float>(vector[2] * scale_)};
  }

  void require_no_error() const {
    if (const RTCError error = rtcGetDeviceError(device_.get()); error != RTC_ERROR_NONE || !device_) {
      throw std::runtime_error("Embree cannot prepare a mesh: error " + std::to_string(error));
    }
  }

  io::Mesh mesh_;
  Bounds bounds_;
  double scale_ = 1;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice(embree_settings), rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{rtcNewScene(device_.get()), rtcReleaseScene};
};

}  // namespace

std::unique_ptr<Shape> make_mesh_shape(io::Mesh mesh) {
  return std::make_unique<MeshShape>(std::move(mesh));
}

}  // namespace slipstream::geometry
