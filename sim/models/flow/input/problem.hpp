// A flow as the case file gives it: in SI units, on the grid's axes.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/geometry/probes.hpp"
#include "sim/models/flow/input/boundary.hpp"

namespace slipstream::flow {

using geometry::length;

/// What a body's moments and coefficients refer to.
struct Reference {
  Point centre{};
  std::optional<double>
      force{};  ///< The dynamic pressure times the area. Without it there are no coefficients.
};

struct Problem : engine::ModuleInput {
  /// Throws InputError.
  Problem(const engine::ModuleInput& input, engine::Warnings& warnings);

  geometry::Space space() const;
  /// For a face that is numbered on the storage axes. Null across the thickness of a 2D grid.
  const Boundary* stored_face(int face) const {
    const std::size_t number = layout.grid_face(face);
    return number < faces.size() ? &faces[number] : nullptr;
  }
  /// Zero in the middle of the box.
  double hydrostatic_pressure(const Point& position) const;
  /// The part of the initial pressure that goes into the lattice. A constant is that of the middle of the
  /// box.
  double starting_pressure(config::Evaluator& given, const engine::Index& cell) const;

  double viscosity = 0;
  double density = 1;
  double smagorinsky = 0;
  /// Along an axis that is closed at both ends, an acceleration moves nothing. So it is kept out of the
  /// lattice, and only adds `hydrostatic_gradient` to the pressure.
  Point acceleration{};
  Point hydrostatic_gradient{};  ///< In Pa/m.
  VectorField initial_velocity;
  config::Expression initial_pressure;
  std::vector<Boundary> faces;
  std::vector<geometry::Body> bodies;
  std::vector<Reference> references;  ///< For each body.
  std::vector<geometry::Probe> probes;
};

}  // namespace slipstream::flow
