#include "sim/models/flow/input/problem.hpp"

#include <cmath>
#include <utility>

namespace slipstream::flow {
namespace {

config::Value zero_by_default(const config::Value& vector, const engine::Grid& grid) {
  return vector.or_default(std::vector<double>(grid.dimensions, 0.0));
}

Reference read_reference(const geometry::Body& body, const engine::Grid& grid, double density) {
  const config::Value table = body.table["reference"];
  table.allow({"area", "speed", "center"});
  Reference reference{table["center"].exists() ? engine::read_point(table["center"], grid) : body.middle};
  if (table["area"].exists() || table["speed"].exists()) {
    reference.force = density / 2 * std::pow(table["speed"].positive(), 2) * table["area"].positive();
  }
  if (grid.dimensions == 2) reference.centre[2] = 0;
  return reference;
}

}  // namespace

Problem::Problem(const engine::ModuleInput& input, engine::Warnings& warnings)
    : ModuleInput(input),
      initial_velocity(zero_by_default(root["initial"]["velocity"], grid), grid.dimensions),
      initial_pressure(root["initial"]["pressure"].or_default(0.0)),
      faces(read_boundaries(root["boundary"], grid)) {
  root["initial"].allow({"velocity", "pressure"});
  const config::Value flow = root["flow"];
  flow.allow({"viscosity", "density", "speed", "smagorinsky", "acceleration"});
  viscosity = flow["viscosity"].positive();
  density = flow["density"].or_default(1.0).positive();
  smagorinsky = flow["smagorinsky"].or_default(0.0).number();
  if (smagorinsky < 0 || smagorinsky > 1)
    flow["smagorinsky"].fail("must be from 0 to 1; 0.1 to 0.17 is usual");
  acceleration = engine::read_point(zero_by_default(flow["acceleration"], grid), grid);
  const auto is_closed = [&](int face) {
    return faces[face].kind != Boundary::periodic && faces[face].kind != Boundary::outlet;
  };
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (is_closed(2 * axis) && is_closed(2 * axis + 1))
      hydrostatic_gradient[axis] = density * std::exchange(acceleration[axis], 0);
  }

  probes = geometry::read_probes(root["probes"], grid);
  bodies = geometry::read_bodies(root["body"], grid, {"reference"}, warnings);
  for (const geometry::Body& body : bodies) references.push_back(read_reference(body, grid, density));
}

geometry::Space Problem::space() const {
  using geometry::FaceExtension;
  constexpr std::array by_kind{FaceExtension::wall, FaceExtension::extrusion, FaceExtension::inlet,
                               FaceExtension::extrusion, FaceExtension::periodic};
  geometry::Space result{grid};
  result.faces.fill(FaceExtension::wall);
  for (std::size_t face = 0; face < faces.size(); ++face) result.faces[face] = by_kind[faces[face].kind];
  return result;
}

double Problem::hydrostatic_pressure(const Point& position) const {
  double pressure = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    pressure += hydrostatic_gradient[axis] *
                (position[axis] - grid.origin[axis] - grid.cells[axis] * grid.spacing / 2);
  }
  return pressure;
}

double Problem::starting_pressure(config::Evaluator& given, const engine::Index& cell) const {
  const Point position = grid.centre(cell);
  return given(position, grid.number(cell)) -
         (initial_pressure.varies() ? hydrostatic_pressure(position) : 0);
}

}  // namespace slipstream::flow
