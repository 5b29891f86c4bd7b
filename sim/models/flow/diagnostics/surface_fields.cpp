#include "sim/models/flow/diagnostics/surface_fields.hpp"

#include <algorithm>

namespace slipstream::flow {

namespace {

/// Each vertex takes its stress from the finest subgrid that holds it.
class NestedSmoothing {
 public:
  NestedSmoothing(const Flow& flow, std::size_t body, const geometry::WettedSurface& surface,
                  std::size_t stride)
      : stride_(stride) {
    const engine::Subgrids& subgrids = flow.problem.subgrids;
    const auto facets_of = [&](int subgrid) { return flow.domain_of(subgrid)->facets[body].facets.size(); };
    std::vector<geometry::WettedSurface> shares(subgrids.size());
    for (std::size_t vertex = 0; vertex < surface.normals.size(); ++vertex) {
      const Point& point = surface.mesh.points[vertex];
      int subgrid = flow.problem.finest_around({point, point});
      while (subgrid > 0 && facets_of(subgrid) == 0) subgrid = subgrids[subgrid].parent;
      places_.emplace_back(subgrid, shares[subgrid].normals.size());
      shares[subgrid].mesh.points.push_back(point);
      shares[subgrid].normals.push_back(surface.normals[vertex]);
    }
    std::size_t facets = 0;
    for (int subgrid = 0; subgrid < std::ssize(subgrids); ++subgrid) {
      parts_.push_back({{*flow.domain_of(subgrid), body, shares[subgrid]}, facets * stride});
      facets += facets_of(subgrid);
    }
  }

  int subgrid_of(std::size_t vertex) const { return places_[vertex].first; }
  SurfaceSmoothing::Stress at(std::size_t vertex, std::span<const double> measured) const {
    const Part& part = parts_[subgrid_of(vertex)];
    return part.smoothing.at(places_[vertex].second, measured.subspan(part.first_value), stride_);
  }
  double sum(std::size_t vertex, std::span<const double> measured, std::size_t component) const {
    const Part& part = parts_[subgrid_of(vertex)];
    return part.smoothing.sum(places_[vertex].second,
                              measured.subspan(std::min(part.first_value + component, measured.size())),
                              stride_);
  }

 private:
  struct Part {
    SurfaceSmoothing smoothing;
    std::size_t first_value;
  };

  std::size_t stride_;
  std::vector<Part> parts_;
  std::vector<std::pair<int, std::size_t>> places_;  ///< Each vertex's subgrid, and its number there.
};

}  // namespace

std::vector<io::Field> surface_fields() {
  return {
      {"pressure", 1, "Pa"}, {"pressure_coefficient", 1, "1"}, {"wall_shear", 3, "Pa"}, {"y_plus", 1, "1"}};
}

io::SurfaceMap map_stresses(
    const Flow& flow, const Reference& reference, geometry::WettedSurface surface,
    const std::function<std::vector<SurfaceStress>(std::span<const double>)>& stresses,
    const std::function<double(std::size_t)>& spacing) {
  const Problem& problem = flow.problem;
  const auto points = std::make_shared<const std::vector<Point>>(surface.mesh.points);
  io::SurfaceMap map{std::move(surface.mesh), std::move(surface.lines), std::move(surface.normals)};

  const Units units = flow.lattice.units;
  const double pascals = 3 * units.pressure;
  const std::vector<io::Field> fields = surface_fields();
  // `make(vertex, pressure, shear)` returns the field's components.
  const auto add = [&](const auto& make) {
    const auto evaluate = [=](std::span<const double> measured) {
      std::vector<double> values;
      const std::vector<SurfaceStress> all = stresses(measured);
      for (std::size_t vertex = 0; vertex < all.size(); ++vertex) {
        const SurfaceStress& stress = all[vertex];
        std::ranges::copy(
            make(vertex, pascals * stress.pressure + units.zero_pressure, pascals * stress.shear),
            std::back_inserter(values));
      }
      return values;
    };
    map.outputs.push_back({fields[map.outputs.size()], 0, evaluate});
  };
  const double head = problem.density * std::pow(reference.speed.value_or(flow.lattice.given_speed), 2) / 2;
  const double level =
      reference.pressure.value_or(problem.has(Boundary::outlet) ? problem.outlet_level : units.zero_pressure);
  add([&problem, points](std::size_t vertex, double pressure, const Point&) {
    return std::array{pressure + problem.hydrostatic_pressure((*points)[vertex])};
  });
  add([=](std::size_t, double pressure, const Point&) { return std::array{(pressure - level) / head}; });
  add([](std::size_t, double, const Point& shear) { return shear; });
  add([&problem, spacing](std::size_t vertex, double, const Point& shear) {
    return std::array{std::sqrt(length(shear) / problem.density) * spacing(vertex) / 2 / problem.viscosity};
  });
  return map;
}

io::SurfaceMap map_surface(const Flow& flow, std::size_t body, const std::vector<AreaMean>& means) {
  const Problem& problem = flow.problem;
  const int home = problem.finest_around(problem.bodies[body].shape->bounds());
  geometry::WettedSurface surface =
      geometry::find_wetted_surface(flow.domain_of(home)->around.voxels, flow.problem_of(home).bodies[body]);
  const auto smoothing = std::make_shared<const NestedSmoothing>(
      flow, body, surface, values_a_facet + (means.empty() ? 0 : 1 + means.size()));
  const std::size_t vertices = surface.mesh.points.size();
  const auto stresses = [=](std::span<const double> measured) {
    std::vector<SurfaceStress> all(vertices);
    for (std::size_t vertex = 0; vertex < vertices; ++vertex) all[vertex] = smoothing->at(vertex, measured);
    return all;
  };
  io::SurfaceMap map = map_stresses(flow, problem.references[body], std::move(surface), stresses,
                                    [&problem, smoothing](std::size_t vertex) {
                                      return problem.subgrids[smoothing->subgrid_of(vertex)].grid.spacing;
                                    });
  for (std::size_t number = 0; number < means.size(); ++number) {
    const auto evaluate = [=, mean = means[number]](std::span<const double> measured) {
      std::vector<double> values;
      for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
        const double area = smoothing->sum(vertex, measured, values_a_facet);
        values.push_back(mean.zero + mean.unit *
                                         smoothing->sum(vertex, measured, values_a_facet + 1 + number) /
                                         std::max(area, 1e-9));
      }
      return values;
    };
    map.outputs.push_back({means[number].field, 0, evaluate});
  }
  return map;
}

}  // namespace slipstream::flow
