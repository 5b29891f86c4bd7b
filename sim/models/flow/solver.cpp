#include "sim/models/flow/solver.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "config/error.hpp"
#include "gpu/launch.hpp"
#include "gpu/tables.hpp"
#include "sim/models/flow/diagnostics/columns.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/slab_tables.hpp"

namespace slipstream::flow {
namespace {

using engine::State;

template <int Dimensions, class Real>
class FlowSolver final : public engine::Solver {
 public:
  FlowSolver(const Problem& problem, const LatticeUnits& lattice, const Domain& domain, gpu::Device& device,
             const Box& slab)
      : problem_(problem), lattice_(lattice), domain_(domain), slab_(slab), tables_(device) {
    set_up_faces();
    set_up_collision();
    set_up_macroscopic_view();
    set_up_bodies();
    set_up_stability_check();
  }

  void initialise(gpu::Stream& stream, const Box& planes, const State& state, gpu::Span scratch) override {
    auto* cells = scratch.on_host<Conserved>();
    evaluate_initial_state(problem_, lattice_, domain_, planes,
                           {cells, static_cast<std::size_t>(planes.cells())});
    gpu::launch(stream, planes, Start<Real>{state.view<Real>(stream), Dimensions, planes, cells});
  }

  /// Populations meet the faces half-way through a step.
  void write_cue(std::int64_t step, gpu::Span cue) override {
    const double time = (static_cast<double>(step) + 0.5) * lattice_.clock.time_step;
    Real* values = cue.on_host<Real>();
    std::ranges::copy(face_values_, values);
    for (Signal& signal : signals_) {
      try {
        values[signal.face] = face_value(signal.face, signal.factor.at_time(time));
      } catch (const config::InputError&) {
        // The last row's forces look half a step beyond the end, where a signal need not exist.
        if (step < lattice_.clock.steps) throw;
        values[signal.face] = face_value(signal.face, signal.factor.at_time(lattice_.clock.stamp(step).time));
      }
    }
  }

  void step(gpu::Stream& stream, const Box& planes, const State& in, const State& out) override {
    BodyLinks<Dimensions, Real> links = links_from(stream, in);
    Step<Dimensions, Real>& step = links.step;
    step.out = out.view<Real>(stream);
    step.first_plane = planes.low[2];
    step.end_plane = planes.high[2];
    step.stability.bounds = out.bounds;
    step.stability.find_range();
    const HalveStep<Dimensions, Real> halve{step};
    const bool halves = in.step == 0 && (!problem_.bodies.empty() || step.walls.outlets != 0);
    if (halves) step.stability.bounds = {};

    step_bulk(stream, step);
    const Box linked{{plane_starts_[planes.low[2] - slab_.low[2]], 0, 0},
                     {plane_starts_[planes.high[2] - slab_.low[2]], 1, 1}};
    gpu::launch(stream, linked, InterpolatedBounceBack<Dimensions, Real>{links});
    if (halves) gpu::launch(stream, planes, halve);
  }

  void pack(gpu::Stream& stream, const State& state, int field,
            const engine::PackTarget& destination) override {
    pack_field(stream,
               ReadField<Real>{macroscopic(stream, state), static_cast<Field>(field), problem_.layout.axes},
               destination);
  }

  void partial(gpu::Stream& stream, const State& state, gpu::Span target) override {
    const TallyPlaces places(problem_);
    gpu::reduce_planes(stream, slab_, Measure<Real>{macroscopic(stream, state)},
                       target.from(TallyPlaces::plane(slab_.low[2])));
    MeasureForce<Dimensions, Real> load{links_from(stream, state), force_links_, force_link_starts_,
                                        problem_.layout.to_grid(Index{0, 1, 2})};
    for (std::size_t body = 0; body < force_link_ranges_.size();
         ++body, load.plane_starts += slab_.extent(2) + 1) {
      gpu::reduce_planes(stream, force_link_ranges_[body], load,
                         target.from(places.load(body, force_link_ranges_[body].low[2])));
    }
    gpu::launch(stream, {{}, {probe_count_, 1, 1}},
                ReadProbes<Real>{macroscopic(stream, state), probes_,
                                 target.from(places.probe(0)).template on<ProbeValues>(stream.device())});
  }

  void compare(gpu::Stream& stream, const State& state, const State& reference, bool renews,
               gpu::Span target) override {
    gpu::reduce_planes(stream, slab_,
                       Compare<Real>{macroscopic(stream, state), reference.view<Real>(stream), renews},
                       target);
  }

 private:
  struct Signal {
    int face;
    config::Evaluator factor;
  };

  static void step_bulk(gpu::Stream& stream, const Step<Dimensions, Real>& step) {
    if constexpr (gpu::with_cuda) {
      if (stream.device().is_gpu()) return step_on_gpu(stream, step);
    }
    step_on_cpu(stream, step);
  }

  MacroscopicView<Real> macroscopic(const gpu::Stream& stream, const State& state) const {
    MacroscopicView<Real> result = macroscopic_;
    result.state = state.view<const Real>(stream);
    return result;
  }

  /// For the step that starts from `state`.
  BodyLinks<Dimensions, Real> links_from(const gpu::Stream& stream, const State& state) const {
    BodyLinks<Dimensions, Real> links = links_;
    links.step.in = state.view<const Real>(stream);
    links.step.relaxation = std::prev(relaxations_.upper_bound(state.step))->second;
    if (!signals_.empty()) links.step.walls.values = state.cue.on<Real>(stream.device());
    return links;
  }

  Real face_value(int face, double factor) const {
    const Boundary& boundary = *problem_.stored_face(face);
    const Units& units = lattice_.units;
    return static_cast<Real>(boundary.kind == Boundary::outlet
                                 ? (factor * boundary.pressure - units.zero_pressure) / units.pressure
                                 : factor);
  }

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
      face_values_[face] = face_value(face, 1);
      walls.stiffness[face] = static_cast<Real>(outlet_stiffness(problem_, boundary));
      if (boundary.signal) signals_.push_back({face, config::Evaluator(*boundary.signal, 0)});
      if (wall_momentum_count(problem_, slab_, face) > 0)
        walls.wall_momentum[face] = upload(evaluate_wall_momentum(problem_, lattice_, domain_, slab_, face));
    }
    walls.values = tables_.upload(face_values_);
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
    const std::vector<ProbeCells> probes = probe_table(problem_, domain_, slab_);
    probes_ = tables_.upload(probes);
    probe_count_ = static_cast<int>(probes.size());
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
  std::map<std::int64_t, Relaxation<Real>> relaxations_;  ///< By the step from which each holds.
  MacroscopicView<Real> macroscopic_;
  std::vector<Real> face_values_ = std::vector<Real>(face_count);  ///< With no signals.
  std::vector<Signal> signals_;
  std::vector<int> plane_starts_;
  std::vector<Box> force_link_ranges_;
  const ForceLink* force_links_ = nullptr;
  const std::uint32_t* force_link_starts_ = nullptr;
  const ProbeCells* probes_ = nullptr;
  int probe_count_ = 0;
};

}  // namespace

std::unique_ptr<engine::Solver> make_solver(const Problem& problem, const LatticeUnits& lattice,
                                            const Domain& domain, std::size_t value_bytes,
                                            gpu::Device& device, const Box& slab) {
  const auto make = [&]<class Real>(Real /*precision*/) -> std::unique_ptr<engine::Solver> {
    if (problem.grid.dimensions == 2)
      return std::make_unique<FlowSolver<2, Real>>(problem, lattice, domain, device, slab);
    return std::make_unique<FlowSolver<3, Real>>(problem, lattice, domain, device, slab);
  };
  return value_bytes == sizeof(float) ? make(float{}) : make(double{});
}

}  // namespace slipstream::flow
