// A flow as the case file gives it: in SI units, on the grid's axes.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/geometry/probes.hpp"
#include "sim/models/flow/input/boundary.hpp"

namespace slipstream::flow {

using geometry::length;

/// The reference values for a body's moments and force coefficients.
struct Reference {
  Point centre{};
  /// The dynamic pressure times the area. If it is absent, no coefficients are reported.
  std::optional<double> force{};
};

struct Problem : engine::ModuleInput {
  /// Throws InputError.
  Problem(const engine::ModuleInput& input, engine::Warnings& warnings);

  geometry::Space space() const;
  /// Looks up a face by its number on the storage axes. Returns null for the two faces that a 2D grid lacks.
  const Boundary* stored_face(int face) const {
    const std::size_t number = layout.grid_face(face);
    return number < faces.size() ? &faces[number] : nullptr;
  }
  /// The hydrostatic pressure is zero in the middle of the box.
  double hydrostatic_pressure(const Point& position) const;
  /// Returns the initial pressure minus its hydrostatic part. A constant initial pressure is taken to be the
  /// value in the middle of the box, so nothing is subtracted from it.
  double starting_pressure(config::Evaluator& given, const engine::Index& cell) const;

  double viscosity = 0;
  double density = 1;
  double smagorinsky = 0;
  /// Along an axis that is closed at both ends, an acceleration moves nothing. So it is kept out of the
  /// lattice, and only adds `hydrostatic_gradient` to the pressure.
  Point acceleration{};
  Point hydrostatic_gradient{};  ///< The unit is Pa/m.
  VectorField initial_velocity;
  config::Expression initial_pressure;
  std::vector<Boundary> faces;
  std::vector<geometry::Body> bodies;
  std::vector<Reference> references;  ///< There is one for each body.
  std::vector<geometry::Probe> probes;
};

}  // namespace slipstream::flow
