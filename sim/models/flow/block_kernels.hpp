// The flow's tables on one block's device, and the kernels' arguments that are made from them.
#pragma once

#include <algorithm>
#include <map>

#include "sim/models/flow/block_repair.hpp"
#include "sim/models/flow/boundary/image_walls.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/motion/block_motion.hpp"

namespace slipstream::flow {

template <class Real>
PatchValues<Real> rounded(const PatchValues<double>& values) {
  return {static_cast<Real>(values.value),      static_cast<Real>(values.length),
          static_cast<Real>(values.convection), static_cast<Real>(values.acceleration),
          static_cast<Real>(values.smoothing),  static_cast<Real>(values.backflow)};
}

template <int Dimensions, class Real>
class BlockKernels {
 public:
  /// The first three arguments must outlive this object. `shells` is null unless the block makes passes.
  BlockKernels(const Problem& problem, const LatticeUnits& lattice, const Domain& domain, gpu::Device& device,
               const engine::Block& block, const Shells* shells)
      : problem_(problem),
        lattice_(lattice),
        domain_(domain),
        slab_(block.cells),
        margin_(block.ghost_depth - 1),
        patch_count_(problem.patch_count()),
        tables_(device) {
    set_up_faces();
    set_up_collision();
    set_up_macroscopic_view();
    set_up_links(device, shells);
    set_up_stability_check();
    if (!domain.sweep.bodies.empty()) motion_.emplace(domain, device, block, marks_);
  }

  MacroscopicView<Real> macroscopic(const gpu::View<const Real>& moments) const {
    MacroscopicView<Real> view = macroscopic_;
    view.state = moments;
    return view;
  }

  int level() const { return problem_.subgrid().level; }
  gpu::View<const std::uint8_t> marks() const { return macroscopic_.marks; }

  /// Describes the step that starts from `moments`. `signalled` has the values of all levels, and is null if
  /// no boundary has a signal.
  LinkRules<Dimensions, Real> step_from(const gpu::View<const Real>& moments, std::int64_t step,
                                        const PatchValues<Real>* signalled) const {
    LinkRules<Dimensions, Real> rules = rules_;
    rules.step.in = moments;
    rules.step.relaxation = std::prev(relaxations_.upper_bound(step))->second;
    if (signalled != nullptr) rules.step.walls.values = signalled + level() * patch_count_;
    return rules;
  }

  /// Returns the kernel that recomputes the boundary cells after a single step.
  RecomputedCells<Dimensions, Real> recompute(const LinkRules<Dimensions, Real>& rules) const {
    return {rules, boundary_planes_.range(rules.step.first_plane, rules.step.end_plane)};
  }

  /// Returns the kernel that recomputes the cells at an image, if the link table leaves them out.
  std::optional<BounceFromImage<Dimensions, Real>> bounce_from_image(
      LinkRules<Dimensions, Real> rules) const {
    rules.links = half_way_links_;
    return problem_.has_image_walls ? std::optional(BounceFromImage<Dimensions, Real>{rules}) : std::nullopt;
  }

  /// Counts the entries of LinkRules::cells in the slab and its ghost planes.
  int boundary_cells() const { return boundary_planes_.count(); }

  /// Returns null unless a body moves in the block's subgrid.
  const BlockMotion<Dimensions, Real>* motion() const { return motion_ ? &*motion_ : nullptr; }
  const BlockRepair& repair() const { return repair_.value(); }

  /// Queues the measurement of the facets of groups `first` to `last`. Returns the memory of their values.
  gpu::Span measure_facets(gpu::Stream& stream, const LinkRules<Dimensions, Real>& rules, std::size_t first,
                           std::size_t last) const {
    const auto low = static_cast<int>(facet_starts_[first * starts_a_group()]);
    const auto high = static_cast<int>(facet_starts_[(last + 1) * starts_a_group() - 1]);
    gpu::launch(stream, {{low, 0, 0}, {high, 1, 1}},
                MeasureFacets<Dimensions, Real>{rules, facets_,
                                                facet_values_.template on<FacetValues>(stream.device()),
                                                problem_.layout.to_grid(Index{0, 1, 2})});
    return facet_values_.part(low * sizeof(FacetValues), (high - low) * sizeof(FacetValues));
  }

  /// Returns the kernel that reads a group's values, which `measure_facets` must have stored.
  template <class Sums>
  SumFacets<Sums> facet_sums(std::size_t group, const gpu::Device& device) const {
    return {facets_,
            facet_values_.template on<FacetValues>(device),
            device_facet_starts_ + group * starts_a_group(),
            slab_.low[2],
            problem_.scale().length,
            problem_.scale().area};
  }
  const Box& facet_range(std::size_t group) const { return facet_ranges_[group]; }
  const Facet* facets_of(std::size_t group) const {
    return facets_ + facet_starts_[group * starts_a_group()];
  }

 private:
  std::size_t starts_a_group() const { return slab_.extent(2) + 1; }

  const Real* upload(const std::vector<double>& values) {
    return tables_.upload(std::vector<Real>(values.begin(), values.end()));
  }

  /// The table also covers the ghost planes whose first step a pass computes.
  std::vector<double> wall_momentum(int face) const {
    std::vector<double> terms;
    const auto add = [&](int first, int end) {
      const std::optional<int> start = problem_.wrap_plane(first);
      const Box planes = slab_.with_range(2, start.value_or(first), start.value_or(first) + end - first);
      const std::size_t count = wall_momentum_count(problem_, planes, face);
      const std::vector<double> part = start && count > 0
                                           ? evaluate_wall_momentum(lattice_, domain_, planes, face)
                                           : std::vector<double>(count);
      terms.insert(terms.end(), part.begin(), part.end());
    };
    add(slab_.low[2] - margin_, slab_.low[2]);
    add(slab_.low[2], slab_.high[2]);
    add(slab_.high[2], slab_.high[2] + margin_);
    return terms;
  }

  void set_up_faces() {
    Walls<Real>& walls = rules_.step.walls;
    walls.size = problem_.layout.size;
    walls.first_plane = slab_.low[2] - margin_;
    Box& inner = rules_.step.stability.inner = {{}, walls.size};
    if (problem_.stored_face(4)->is_periodic()) inner = inner.with_range(2, -1, walls.size[2] + 1);
    for (int face = 0; face < face_count; ++face) {
      if (problem_.stored_face(face) == nullptr) continue;
      const Boundary& boundary = *problem_.stored_face(face);
      const bool is_plain = problem_.is_plain(boundary.face);
      if (!is_plain || boundary.kind == Boundary::wall) walls.faces |= 1U << face;
      if (is_plain && boundary.kind == Boundary::slip) walls.symmetry_faces |= 1U << face;
      if (!is_plain) face % 2 == 0 ? ++inner.low[face / 2] : --inner.high[face / 2];
      macroscopic_.periodic[face / 2] = boundary.is_periodic();
      walls.patches[face] = boundary.face;
      walls.wall_momentum[face] = upload(wall_momentum(face));
    }
    if (!PatchSchedule::signals(problem_.whole()).expressions.empty()) return;
    std::vector<PatchValues<Real>> values;
    std::ranges::transform(domain_.schedule->at(0, {}, level()), std::back_inserter(values), rounded<Real>);
    walls.values = tables_.upload(values);
  }

  void set_up_collision() {
    Collision<Real>& collision = rules_.step.collision;
    collision.one_minus_omega = static_cast<Real>(1 - 1 / lattice_.relaxation_time);
    collision.eddy = static_cast<Real>(36 * problem_.smagorinsky * problem_.smagorinsky);
    for (int axis = 0; axis < 3; ++axis)
      collision.force[axis] = static_cast<Real>(lattice_.force[problem_.layout.axes[axis]]);
    std::set<std::int64_t> turns = lattice_.first_outflow_steps();
    if (problem_.smagorinsky > 0 || problem_.has_wall_model() ||
        std::ranges::max(problem_.whole().boundaries, {}, &Boundary::sponge).sponge > 0)
      turns.insert(0);
    relaxations_[0] = {};
    for (const std::int64_t step : turns) {
      for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> table = relaxation_table(problem_, lattice_, axis, step);
        const int ghosts = axis == 2 ? 1 : 0;
        table.insert(table.begin(), ghosts, 0);
        relaxations_[step].along[axis] = upload(table) + ghosts;
      }
    }
  }

  void set_up_macroscopic_view() {
    const engine::Layout& layout = problem_.layout;
    macroscopic_.units = lattice_.units;
    macroscopic_.size = layout.size;
    macroscopic_.momentum =
        layout.to_grid(Index{jx, Dimensions == 3 ? jy : MacroscopicView<Real>::absent, jz});
    macroscopic_.first_hydrostatic = problem_.hydrostatic_pressure(problem_.grid.centre({}));
    for (int axis = 0; axis < 3; ++axis) {
      macroscopic_.half_force[layout.axes[axis]] = rules_.step.collision.force[axis] / 2;
      macroscopic_.hydrostatic_rise[axis] =
          problem_.hydrostatic_gradient[layout.axes[axis]] * problem_.grid.spacing;
    }
  }

  void set_up_marks(const CellList<BoundaryCell>& boundary, std::span<const Index> repaired) {
    std::vector<std::uint8_t> table = mark_table(problem_, domain_, slab_);
    if (table.empty()) return;
    const gpu::View<std::uint8_t> marks{table.data(), slab_.low[2] - 1, problem_.layout.strides(1)};
    for (const BoundaryCell& entry : std::span(boundary.cells).first(boundary.planes.count()))
      marks(entry.cell, 0) |= is_boundary_cell;
    for (const Index& cell : repaired) marks(cell, 0) |= is_repaired_cell;
    if (problem_.has_image_walls) {
      mark_image_walls(problem_, slab_, marks);
      half_way_links_ = tables_.upload(std::vector<Link<Real>>(neighbours));
    }
    marks_ = {tables_.upload(table), marks.first_plane, marks.strides};
    macroscopic_.marks = {marks_.data, marks.first_plane, marks.strides};
  }

  void set_up_links(gpu::Device& device, const Shells* shells) {
    SlabTables tables(domain_, slab_, margin_);
    std::optional<RepairTables> lists;
    if constexpr (has_passes<Dimensions, Real>) {
      if (shells != nullptr) {
        lists.emplace(*shells, problem_, rules_.step.walls, slab_, tables.boundary);
        repair_.emplace(*lists, tables.boundary.planes.count(), device);
      }
    }
    set_up_marks(tables.boundary, lists ? lists->inner.cells : std::span<const Index>());
    rules_.cells = tables_.upload(tables.boundary.cells);
    rules_.links = tables_.upload(tables.links<Real>());
    rules_.walls = tables_.upload(tables.share_of(domain_.walls));
    rules_.inlets = tables_.upload(tables.share_of(domain_.inlets));
    rules_.eddy_modes = tables_.upload(domain_.eddies->modes());
    rules_.viscosity = static_cast<Real>((lattice_.relaxation_time - 0.5) / 3);
    macroscopic_.zones = rules_.zones = upload_zones(domain_.table.zone_cells, problem_, slab_, tables_);
    rules_.has_spin = patch_count_ > problem_.boundaries.size();
    rules_.has_movers = !domain_.sweep.bodies.empty();
    boundary_planes_ = std::move(tables.boundary.planes);
    facets_ = tables_.upload(tables.facets);
    facet_values_ =
        facet_buffer_.emplace(device, gpu::Memory::device, tables.facets.size() * sizeof(FacetValues)).span();
    device_facet_starts_ = tables_.upload(tables.facet_starts);
    facet_starts_ = std::move(tables.facet_starts);
    facet_ranges_ = std::move(tables.facet_ranges);
  }

  void set_up_stability_check() {
    StabilityCheck<Dimensions, Real>& stability = rules_.step.stability;
    stability.marks = macroscopic_.marks;
    stability.half_force = problem_.layout.to_storage(macroscopic_.half_force);
    stability.velocity_unit = lattice_.units.velocity;
    stability.fastest = lattice_speed::sound * lattice_.units.velocity;
  }

  const Problem& problem_;
  const LatticeUnits& lattice_;
  const Domain& domain_;
  Box slab_;
  int margin_;  ///< The ghost planes at each end that the tables cover.
  std::size_t patch_count_;
  gpu::Tables tables_;
  gpu::View<std::uint8_t> marks_;
  std::optional<BlockMotion<Dimensions, Real>> motion_;
  LinkRules<Dimensions, Real> rules_;
  std::map<std::int64_t, Relaxation<Real>> relaxations_;  ///< The key is the first step that uses each.
  MacroscopicView<Real> macroscopic_;
  PlaneStarts boundary_planes_;
  const Link<Real>* half_way_links_ = nullptr;
  std::optional<BlockRepair> repair_;
  const Facet* facets_ = nullptr;
  std::optional<gpu::Buffer> facet_buffer_;
  gpu::Span facet_values_;  ///< Only the block's main stream uses it.
  std::vector<std::uint32_t> facet_starts_;
  const std::uint32_t* device_facet_starts_ = nullptr;
  std::vector<Box> facet_ranges_;
};

}  // namespace slipstream::flow
