#include "sim/models/flow/diagnostics/surface_fields.hpp"

#include <algorithm>

#include "sim/models/flow/diagnostics/surface_smoothing.hpp"

namespace slipstream::flow {

std::vector<io::Field> surface_fields() {
  return {
      {"pressure", 1, "Pa"}, {"pressure_coefficient", 1, "1"}, {"wall_shear", 3, "Pa"}, {"y_plus", 1, "1"}};
}

io::SurfaceMap map_surface(const Flow& flow, std::size_t body) {
  const Problem& problem = flow.problem;
  geometry::WettedSurface surface =
      geometry::find_wetted_surface(flow.domain->around.voxels, problem.bodies[body]);
  const auto smoothing = std::make_shared<const SurfaceSmoothing>(*flow.domain, body, surface);
  const auto points = std::make_shared<const std::vector<Point>>(surface.mesh.points);
  io::SurfaceMap map{std::move(surface.mesh), std::move(surface.lines), std::move(surface.normals)};

  const Units units = flow.lattice.units;
  const double pascals = 3 * units.pressure;
  const std::vector<io::Field> fields = surface_fields();
  // `make(vertex, pressure, shear)` returns the field's components.
  const auto add = [&](const auto& make) {
    const auto evaluate = [=](std::span<const double> measured) {
      std::vector<double> values;
      for (std::size_t vertex = 0; vertex < points->size(); ++vertex) {
        const SurfaceSmoothing::Stress stress = smoothing->at(vertex, measured);
        std::ranges::copy(
            make(vertex, pascals * stress.pressure + units.zero_pressure, pascals * stress.shear),
            std::back_inserter(values));
      }
      return values;
    };
    map.outputs.push_back({fields[map.outputs.size()], 0, evaluate});
  };
  const Reference& reference = problem.references[body];
  const double head = problem.density * std::pow(reference.speed.value_or(flow.lattice.given_speed), 2) / 2;
  const double level =
      reference.pressure.value_or(problem.has(Boundary::outlet) ? problem.outlet_level : units.zero_pressure);
  add([&problem, points](std::size_t vertex, double pressure, const Point&) {
    return std::array{pressure + problem.hydrostatic_pressure((*points)[vertex])};
  });
  add([=](std::size_t, double pressure, const Point&) { return std::array{(pressure - level) / head}; });
  add([](std::size_t, double, const Point& shear) { return shear; });
  add([&problem](std::size_t, double, const Point& shear) {
    return std::array{std::sqrt(length(shear) / problem.density) * problem.grid.spacing / 2 /
                      problem.viscosity};
  });
  return map;
}

}  // namespace slipstream::flow
