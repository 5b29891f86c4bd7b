// The flow's tables on one block's device, and the kernels' arguments that are made from them.
#pragma once

#include <algorithm>
#include <map>
#include <numbers>

#include "gpu/tables.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/slab_tables.hpp"

namespace slipstream::flow {

template <int Dimensions, class Real>
class BlockKernels {
 public:
  /// The first three arguments must outlive this object.
  BlockKernels(const Problem& problem, const LatticeUnits& lattice, const Domain& domain, gpu::Device& device,
               const Box& slab)
      : problem_(problem), lattice_(lattice), domain_(domain), slab_(slab), tables_(device) {
    set_up_faces();
    set_up_collision();
    set_up_macroscopic_view();
    set_up_bodies();
    set_up_stability_check();
  }

  MacroscopicView<Real> macroscopic(const gpu::View<const Real>& moments) const {
    MacroscopicView<Real> view = macroscopic_;
    view.state = moments;
    return view;
  }

  gpu::View<const std::uint8_t> marks() const { return macroscopic_.marks; }

  /// Describes the step that starts from `moments`. `signalled_faces` is null if no face has a signal.
  BodyLinks<Dimensions, Real> step_from(const gpu::View<const Real>& moments, std::int64_t step,
                                        const Real* signalled_faces) const {
    BodyLinks<Dimensions, Real> links = links_;
    links.step.in = moments;
    links.step.relaxation = std::prev(relaxations_.upper_bound(step))->second;
    if (signalled_faces != nullptr) links.step.walls.values = signalled_faces;
    return links;
  }

  /// Returns the index range, on the box's first axis, of the boundary cells that lie in `planes`.
  Box boundary_cells(const Box& planes) const {
    return {{plane_starts_[planes.low[2] - slab_.low[2]], 0, 0},
            {plane_starts_[planes.high[2] - slab_.low[2]], 1, 1}};
  }

  void reduce_force(std::size_t body, const BodyLinks<Dimensions, Real>& links,
                    const engine::PlaneReducer<ForceAndMoment>& reduce) const {
    reduce(
        force_link_ranges_[body],
        MeasureForce<Dimensions, Real>{links, force_links_, force_link_starts_ + body * (slab_.extent(2) + 1),
                                       problem_.layout.to_grid(Index{0, 1, 2})});
  }

 private:
  const Real* upload(const std::vector<double>& values) {
    return tables_.upload(std::vector<Real>(values.begin(), values.end()));
  }

  void set_up_faces() {
    Walls<Real>& walls = links_.step.walls;
    walls.size = problem_.layout.size;
    walls.first_plane = slab_.low[2];
    for (int face = 0; face < face_count; ++face) {
      if (problem_.stored_face(face) == nullptr) continue;
      const Boundary& boundary = *problem_.stored_face(face);
      if (boundary.bounces()) walls.faces |= 1U << face;
      if (boundary.kind == Boundary::slip) walls.symmetry_faces |= 1U << face;
      if (boundary.kind == Boundary::outlet) walls.outlets |= 1U << face;
      macroscopic_.periodic[face / 2] = boundary.is_periodic();
      walls.stiffness[face] = static_cast<Real>(outlet_stiffness(problem_, boundary));
      if (wall_momentum_count(problem_, slab_, face) > 0)
        walls.wall_momentum[face] = upload(evaluate_wall_momentum(problem_, lattice_, domain_, slab_, face));
    }
    walls.values = upload(face_values(problem_, lattice_));
  }

  void set_up_collision() {
    Collision<Real>& collision = links_.step.collision;
    collision.one_minus_omega = static_cast<Real>(1 - 1 / lattice_.relaxation_time);
    collision.eddy =
        static_cast<Real>(18 * std::numbers::sqrt2 * problem_.smagorinsky * problem_.smagorinsky);
    for (int axis = 0; axis < 3; ++axis)
      collision.force[axis] = static_cast<Real>(lattice_.force[problem_.layout.axes[axis]]);
    std::set<std::int64_t> turns = lattice_.first_outflow_steps();
    if (problem_.smagorinsky > 0 || std::ranges::max(problem_.faces, {}, &Boundary::sponge).sponge > 0)
      turns.insert(0);
    relaxations_[0] = {};
    for (const std::int64_t step : turns) {
      for (int axis = 0; axis < 3; ++axis)
        relaxations_[step].along[axis] = upload(relaxation_table(problem_, lattice_, axis, step));
    }
  }

  void set_up_macroscopic_view() {
    const engine::Layout& layout = problem_.layout;
    const int plane = layout.size[0] * layout.size[1];
    macroscopic_.marks = {tables_.upload(mark_table(problem_, domain_, slab_)),
                          slab_.low[2] - 1,
                          {layout.size[0], plane, plane}};
    macroscopic_.units = lattice_.units;
    macroscopic_.size = layout.size;
    macroscopic_.momentum =
        layout.to_grid(Index{jx, Dimensions == 3 ? jy : MacroscopicView<Real>::absent, jz});
    macroscopic_.first_hydrostatic = problem_.hydrostatic_pressure(problem_.grid.centre({}));
    for (int axis = 0; axis < 3; ++axis) {
      macroscopic_.half_force[layout.axes[axis]] = links_.step.collision.force[axis] / 2;
      macroscopic_.hydrostatic_rise[axis] =
          problem_.hydrostatic_gradient[layout.axes[axis]] * problem_.grid.spacing;
    }
  }

  void set_up_bodies() {
    LinkTables tables(problem_, domain_, slab_);
    links_.keeps_mass = links_.step.walls.outlets == 0;
    links_.cells = tables_.upload(tables.cells);
    links_.fractions = tables_.upload(tables.fractions);
    force_links_ = tables_.upload(tables.force_links);
    force_link_starts_ = tables_.upload(tables.force_link_starts);
    plane_starts_ = std::move(tables.plane_starts);
    force_link_ranges_ = std::move(tables.force_link_ranges);
  }

  void set_up_stability_check() {
    StabilityCheck<Dimensions, Real>& stability = links_.step.stability;
    stability.marks = macroscopic_.marks;
    stability.half_force = problem_.layout.to_storage(macroscopic_.half_force);
    stability.velocity_unit = lattice_.units.velocity;
    stability.fastest = lattice_speed::sound * lattice_.units.velocity;
  }

  const Problem& problem_;
  const LatticeUnits& lattice_;
  const Domain& domain_;
  Box slab_;
  gpu::Tables tables_;
  BodyLinks<Dimensions, Real> links_;
  std::map<std::int64_t, Relaxation<Real>> relaxations_;  ///< The key is the first step that uses each.
  MacroscopicView<Real> macroscopic_;
  std::vector<int> plane_starts_;
  std::vector<Box> force_link_ranges_;
  const ForceLink* force_links_ = nullptr;
  const std::uint32_t* force_link_starts_ = nullptr;
};

}  // namespace slipstream::flow
