// A flow as the case file gives it: in SI units, on the grid's axes.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/geometry/motion/movement.hpp"
#include "sim/geometry/probes.hpp"
#include "sim/models/flow/input/boundary.hpp"
#include "sim/models/flow/input/section.hpp"
#include "sim/models/flow/input/seepage.hpp"
#include "sim/models/flow/input/zone.hpp"

namespace slipstream::flow {

using geometry::length, geometry::dot, geometry::operator+, geometry::operator-, geometry::operator*;

/// The reference values for a body's moments and coefficients.
struct Reference {
  Point centre{};
  std::optional<double> speed{};
  std::optional<double> pressure{};
  /// The dynamic pressure times the area. If it is absent, no force coefficients are reported.
  std::optional<double> force{};
};

/// A surface that spins in place.
struct Spin {
  geometry::Movement movement;
  int patch = 0;  ///< Its signal follows those of the boundaries, under this number.
};

/// A body that moves through the grid.
struct Mover {
  geometry::Body body;
  geometry::Movement movement;
  Reference reference{};
};

/// The size of a subgrid's cells, where those of level 0 have the size 1.
struct Scale {
  double length = 1;
  double area = 1;
  double volume = 1;
};

struct Problem : engine::ModuleInput {
  /// Throws InputError.
  Problem(const engine::ModuleInput& input, const Extension& extension, engine::Warnings& warnings);

  /// Returns the problem of a refined box, which must not outlive this one. It has slip walls where it meets
  /// its parent, and the patches of those faces are on no face.
  Problem within(int number) const;
  /// Takes the value of flow.speed, once that is known.
  void set_speed(double speed);
  /// Returns the problem of level 0.
  const Problem& whole() const { return whole_ != nullptr ? *whole_ : *this; }
  const engine::Subgrid& subgrid() const { return subgrids[subgrid_]; }
  Scale scale() const;
  /// Whether a cell is neither in the rim nor covered by a finer box.
  bool owns(const gpu::Index& cell) const;
  /// Returns the finest subgrid that holds all of some bounds that lies in the domain.
  int finest_around(const geometry::Bounds& bounds) const;

  geometry::Space space() const;
  std::span<const Boundary> faces() const {
    return std::span(boundaries).first(std::size_t{2} * grid.dimensions);
  }
  /// Looks up a face by its number on the storage axes. Returns null for the two faces that a 2D grid lacks.
  const Boundary* stored_face(int face) const {
    return layout.grid_face(face) < 2 * grid.dimensions ? &boundaries[layout.grid_face(face)] : nullptr;
  }
  /// Returns the storage plane that a ghost plane stands for, or nothing if it lies beyond a face.
  std::optional<int> wrap_plane(int z) const { return layout.wrap_plane(z, stored_face(4)->is_periodic()); }
  int number(const Boundary& boundary) const { return static_cast<int>(&boundary - boundaries.data()); }
  /// Returns the patch that covers a point of a face, or else the face itself.
  const Boundary& boundary_at(int face, const Point& position) const;
  /// Whether a face has one wall, slip or periodic condition throughout. The bulk kernel handles such faces.
  bool is_plain(int face) const;
  bool has(Boundary::Kind kind) const;
  bool has_wall_model() const;
  bool has_surface_stream() const;
  /// Returns those of the spinning surfaces, and then those of the movers.
  std::vector<const geometry::Movement*> movements() const;
  /// Counts the boundaries and the spinning surfaces.
  std::size_t patch_count() const { return boundaries.size() + movements().size() - movers.size(); }
  /// Whether nothing moves but the box's walls, and there is no zone.
  bool is_passive() const { return zones.empty() && movements().empty(); }
  /// Returns their numbers among the boundaries.
  std::vector<int> turbulent_inlets() const;
  geometry::Bounds bounds_of(int face) const;
  /// Whether the force on a body is among what the case is for.
  bool is_force_wanted(const geometry::Body& body) const {
    return !carries_scalars || body.table["reference"].exists();
  }
  bool has_lone_image() const { return bodies.size() == 1 && bodies.front().image; }
  /// Whether any wall has the wall model, or damps the eddy viscosity.
  bool treats_walls() const { return has_wall_model() || damping > 0; }
  /// Takes a boundary that has no fluid cell. Throws InputError if it is a patch or an inlet.
  void require_dispensable(const Boundary& empty) const;

  double hydrostatic_pressure(const Point& position) const {
    return dot(hydrostatic_gradient, position - hydrostatic_datum);
  }

  double viscosity = 0;
  double density = 1;
  double smagorinsky = 0;
  /// How far the walls that have no model damp the eddy viscosity, from 0 to 1. `set_speed` sets it.
  double damping = 0;
  /// Only along a periodic axis does an acceleration move the fluid. The rest is kept out of the lattice, and
  /// only adds `hydrostatic_gradient` to the pressure.
  Point acceleration{};
  Point hydrostatic_gradient{};  ///< The unit is Pa/m.
  Point hydrostatic_datum{};     ///< The hydrostatic pressure is zero here.
  VectorField initial_velocity;
  std::vector<Boundary> boundaries;                    ///< The faces come first, and then the patches.
  std::optional<config::Expression> initial_pressure;  ///< Without it, the fluid starts at `outlet_level`.
  double outlet_level = 0;             ///< The middle of the range of the outlets' pressures at the start.
  std::vector<geometry::Body> bodies;  ///< These stay in their places.
  // These three have an entry for each of them.
  std::vector<Reference> references;
  std::vector<WallTreatment> treatments;
  std::vector<std::optional<Spin>> spins;
  std::vector<Mover> movers;
  std::vector<Zone> zones;
  std::vector<geometry::Probe> probes;
  bool solids_take_probes = false;  ///< Whether a probe may lie deep in a body, where it reads zeros.
  std::vector<Section> sections;
  engine::Subgrids subgrids;
  bool carries_scalars = false;
  Point gravity{};               ///< It is 0 unless there is buoyancy.
  bool has_image_walls = false;  ///< Whether the kernels of boundary/image_walls.hpp serve the only body.
  std::optional<Seepage> seepage;
  double estimated_speed = 0;  ///< It stands for flow.speed where nothing else gives that.
  /// Whether only the steady state of a seepage matters. The step then keeps the best relaxation time,
  /// however slowly the pressure spreads.
  bool is_creeping = false;
  Point initial_gradient{};  ///< It is added to a constant initial pressure, about the middle of the box.

 private:
  const Problem* whole_ = nullptr;
  int subgrid_ = 0;
};

}  // namespace slipstream::flow
