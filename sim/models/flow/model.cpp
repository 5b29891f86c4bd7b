// The flow's declarations: its field, its tables, its output quantities and its diagnostics.
#include "sim/models/flow/model.hpp"

#include "sim/models/flow/block_kernels.hpp"
#include "sim/models/flow/diagnostics/accuracy_checks.hpp"
#include "sim/models/flow/diagnostics/permeability.hpp"
#include "sim/models/flow/diagnostics/surface_fields.hpp"
#include "sim/models/flow/initial_stress.hpp"
#include "sim/models/flow/migration.hpp"
#include "sim/models/flow/motion/declaration.hpp"
#include "sim/models/flow/refinement/couplings.hpp"

namespace slipstream::flow {
namespace {

using engine::State;

/// The declared functions keep copies of this object, through which they reach a block's field and tables.
template <int Dimensions, class Real>
class Declaration {
 public:
  Declaration(const Flow& flow, const std::optional<Lift>& lift, engine::Model& model)
      : flow_(&flow),
        moments_(model.add_field(
            {.name = "state",
             .element = engine::element_of<Real>,
             .components = moment_count(Dimensions),
             .interleaved_on_gpu = interleaved_moments<Dimensions, Real>,
             .from_format_1 = migration_from_format_1(Dimensions, engine::element_of<Real>)})),
        kernels_(declare_tables(flow, model)),
        stepper_{moments_,    kernels_, declare_signals(model),           declare_eddies(model),
                 has_links(), lift,     declare_motion<Real>(flow, model)} {
    model.initialisers.push_back({sizeof(Conserved), std::bind_front(&Declaration::initialise, *this)});
    if (flow.problem.initial_velocity.uses_field())
      model.initialisers.push_back({sizeof(Stress), std::bind_front(&Declaration::initialise_stress, *this)});
    stepper_.declare(model, !flow.problem.has_image_walls && flow.moving.empty());
    for (int box = 1; box < std::ssize(model.subgrids); ++box)
      Coupler(flow.problem.subgrids, box, Couplings(flow, stepper_), model);
    model.passes_pay = std::bind_front(passes_pay, std::cref(flow));
    declare_quantities(model);
    declare_diagnostics(model);
    declare_surfaces(model);
    declare_moving_surfaces(flow, stepper_, model);
  }

  const Stepper<Dimensions, Real>& stepper() const { return stepper_; }

 private:
  using Kernels = BlockKernels<Dimensions, Real>;

  static engine::BlockData<Kernels> declare_tables(const Flow& flow, engine::Model& model) {
    // The shells are found when a block first needs them, since single steps do without.
    const auto shells_for = [&flow, all = std::make_shared<std::map<int, Shells>>()](
                                const engine::Block& block) -> const Shells* {
      const Domain* domain = flow.domain_of(block.subgrid);
      if (block.steps_per_pass == 1 || domain == nullptr) return nullptr;
      return &all->try_emplace(block.subgrid, *domain).first->second;
    };
    return model.add_block_data<Kernels>(
        [&flow, shells_for](const engine::Block& block) {
          return table_bytes(flow.problem_of(block.subgrid), flow.domain_of(block.subgrid), block.cells,
                             shells_for(block));
        },
        [&flow, shells_for](gpu::Device& device, const engine::Block& block) {
          const int subgrid = block.subgrid;
          return std::make_shared<Kernels>(flow.problem_of(subgrid), flow.lattice_of(subgrid),
                                           *flow.domain_of(subgrid), device, block, shells_for(block));
        });
  }

  static std::size_t table_bytes(const Problem& problem, const Domain* domain, const Box& slab,
                                 const Shells* shells) {
    std::size_t bytes = has_marks(problem) ? problem.layout.strides(1).plane * (slab.extent(2) + 2) : 0;
    for (int face = 0; face < face_count; ++face)
      bytes += wall_momentum_count(problem, slab, face) * sizeof(Real);
    if (shells != nullptr) bytes += RepairTables::bytes(*domain, *shells, slab);
    if (domain == nullptr) return bytes;
    return bytes + SlabTables::bytes(*domain, slab, sizeof(Link<Real>)) +
           zone_bytes(domain->table.zone_cells, problem, slab) + motion_bytes(*domain, slab);
  }

  static bool passes_pay(const Flow& flow, const gpu::Device& device, const engine::Block& block) {
    const Box& slab = block.cells;
    const Domain* domain = flow.domain_of(block.subgrid);
    // The rim takes over half of the work in a tile of fewer than 8 rows, or with less shared memory than
    // this.
    if (slab.extent(1) < 8 || device.max_shared_bytes() < 96 << 10) return false;
    // A small grid has too few tiles to fill a GPU. But if it is divided, passes still halve its halo
    // exchanges.
    if (slab.cells() < 1 << 18 && slab.extent(2) == flow.problem_of(block.subgrid).layout.size[2])
      return false;
    // A pass recomputes about five cells for each boundary cell, and two single steps recompute two.
    return domain == nullptr || 10 * std::ssize(domain->table.stepped_in(slab)) <= slab.cells();
  }

  bool has_links() const {
    bool found = !flow_->problem.bodies.empty() || !flow_->problem.is_passive();
    for (int subgrid = 0; subgrid < std::ssize(flow_->problem.subgrids); ++subgrid) {
      const Problem& problem = flow_->problem_of(subgrid);
      for (const Boundary& face : problem.faces()) found = found || !problem.is_plain(face.face);
    }
    return found;
  }

  MacroscopicView<Real> macroscopic(const State& state) const {
    MacroscopicView<Real> view = state[kernels_].macroscopic(state.view<const Real>(moments_));
    view.buoyancy = stepper_.buoyancy_in(state);
    return view;
  }

  void initialise(const State& state, const Box& planes, gpu::Span scratch) const {
    auto* cells = scratch.on_host<Conserved>();
    const int subgrid = state.block->subgrid;
    evaluate_initial_state(flow_->problem_of(subgrid), flow_->lattice_of(subgrid), *flow_->domain_of(subgrid),
                           planes, {cells, static_cast<std::size_t>(planes.cells())});
    gpu::launch(
        *state.stream, planes,
        Start<Real>{state.view<Real>(moments_), Dimensions, planes, cells, stepper_.buoyancy_in(state)});
  }

  void initialise_stress(const State& state, const Box& planes, gpu::Span scratch) const {
    auto* cells = scratch.on_host<Stress>();
    const int subgrid = state.block->subgrid;
    evaluate_initial_stress(flow_->problem_of(subgrid), flow_->lattice_of(subgrid),
                            *flow_->domain_of(subgrid), planes,
                            {cells, static_cast<std::size_t>(planes.cells())});
    gpu::launch(*state.stream, planes,
                StartStress<Dimensions, Real>{state.view<Real>(moments_), planes, cells});
  }

  std::optional<engine::StepParameters<PatchValues<Real>>> declare_signals(engine::Model& model) const {
    const engine::Signals signals = PatchSchedule::signals(flow_->problem);
    if (signals.expressions.empty()) return std::nullopt;
    const int levels = 1 + model.subgrids.back().level;
    return model.add_step_parameters<PatchValues<Real>>(
        levels * flow_->problem.patch_count(), signals,
        [flow = flow_, levels](std::int64_t step, std::span<const double> values,
                               PatchValues<Real>* patches) {
          for (int level = 0; level < levels; ++level)
            patches = std::ranges::transform(flow->domain->schedule->at(step, values, level), patches,
                                             rounded<Real>)
                          .out;
        });
  }

  std::optional<engine::StepParameters<EddyPhases>> declare_eddies(engine::Model& model) const {
    const std::size_t inlets = flow_->problem.turbulent_inlets().size();
    if (inlets == 0) return std::nullopt;
    return model.add_step_parameters<EddyPhases>(
        inlets, {},
        [flow = flow_](std::int64_t step, std::span<const double> /*signals*/, EddyPhases* phases) {
          flow->domain->eddies->at(step, phases);
        });
  }

  void declare_quantities(engine::Model& model) const {
    const Problem& problem = flow_->problem;
    const double speed = flow_->lattice.speed;
    const io::Range speeds{0, 1.25 * speed};
    const double head = problem.density * speed * speed / 2;
    const double level = flow_->lattice.units.zero_pressure;
    // Pictures of the vorticity expect a shear layer that is a twentieth of the box's shortest side thick.
    const int shortest =
        *std::min_element(problem.grid.cells.begin(), problem.grid.cells.begin() + Dimensions);
    const io::Range shear{0, 20 * speed / (shortest * problem.grid.spacing)};
    const std::optional<int> curl_axis = Dimensions == 2 ? std::optional(2) : std::nullopt;

    using engine::Averages;
    const auto add = [&](Quantity quantity, const io::Field& description,
                         Averages averages = Averages::none) {
      const auto pack = [self = *this, quantity](const State& state, const engine::PackTarget& target) {
        self.stepper_.place_movers(state);
        MacroscopicView<Real> view = self.macroscopic(state);
        // While a moving body covers a cell, the cell's mean counts the body's velocity.
        if (std::holds_alternative<engine::Accumulate>(target)) view.solid_marks = is_solid_cell;
        quantity == Quantity::vorticity || quantity == Quantity::q_criterion
            ? pack_field(*state.stream, ReadGradient<Real>{view, quantity}, target)
            : pack_field(*state.stream, ReadQuantity<Real>{view, quantity}, target);
      };
      model.quantities.push_back(
          {description, quantity == Quantity::velocity || quantity == Quantity::pressure, averages, pack});
    };
    add(Quantity::velocity, {.name = "velocity", .components = 3, .units = "m/s", .usual = speeds},
        Averages::mean_and_rms);
    add(Quantity::pressure,
        {.name = "pressure", .units = "Pa", .from_rest = io::Range{level - head, level + head}},
        Averages::mean);
    add(Quantity::speed, {.name = "speed", .units = "m/s", .usual = speeds});
    add(Quantity::vorticity, {.name = "vorticity",
                              .components = 3,
                              .units = "1/s",
                              .only_component = curl_axis,
                              .from_rest = shear});
    add(Quantity::q_criterion, {"q_criterion", 1, "1/s^2"});
    add(Quantity::solid, {"solid", 1, "1"});
  }

  /// Returns the first step at which the stored stress has settled. Halving the first step settles it at
  /// once.
  std::int64_t first_step_with_stress() const {
    const double decay = 1 - std::abs(1 - 1 / flow_->lattice.relaxation_time);
    return has_links() ? 2 : std::llround(std::min(6 / decay, 3000.0));
  }

  Reductions declare_reductions(engine::Model& model) const {
    const Problem& problem = flow_->problem;
    const FacetNumbers numbers(problem);
    model.break_steps.insert(first_step_with_stress());
    Reductions reductions;
    // The first reduction also places the moving bodies, and measures the facets that the later ones sum.
    reductions.box = model.add_reduction<BoxSums>(
        [self = *this, numbers, settled = first_step_with_stress()](const State& state, const auto& reduce) {
          self.stepper_.place_movers(state);
          const LinkRules<Dimensions, Real> rules = self.stepper_.step_from(state);
          const int subgrid = state.block->subgrid;
          const Scale scale = self.flow_->problem_of(subgrid).scale();
          reduce(state.block->cells,
                 MeasureBox<Dimensions, Real>{
                     self.macroscopic(state), rules.step.collision, rules.step.relaxation,
                     static_cast<Real>(self.flow_->lattice_of(subgrid).relaxation_time),
                     state.step >> state[self.kernels_].level() >= settled, scale.length, scale.volume});
          state[self.kernels_].measure_facets(*state.stream, rules, 0, numbers.count - 1);
        });
    const auto sum = [this](std::size_t group) {
      return [kernels = kernels_, group]<class Sums>(const State& state,
                                                     const engine::PlaneReducer<Sums>& reduce) {
        const Kernels& block = state[kernels];
        reduce(block.facet_range(group), block.template facet_sums<Sums>(group, state.stream->device()));
      };
    };
    for (std::size_t group = 0; group < numbers.count; ++group) {
      if (group < numbers.first_boundary) {
        reductions.bodies.push_back(model.add_reduction<BodySums>(sum(group)));
      } else if (group >= numbers.first_section ||
                 problem.boundaries[group - numbers.first_boundary].is_open()) {
        reductions.flows[group] = model.add_reduction<FlowSums>(sum(group));
      }
    }
    if (problem.has_image_walls) {
      const Point arm =
          1 / problem.grid.spacing * (problem.grid.centre({}) - problem.references.front().centre);
      reductions.image_walls =
          model.add_reduction<BodySums>([stepper = stepper_, axes = problem.layout.to_grid(Index{0, 1, 2}),
                                         arm](const State& state, const auto& reduce) {
            reduce(state.block->cells,
                   MeasureImageWalls<Dimensions, Real>{stepper.step_from(state).step, axes, arm});
          });
    }
    declare_mover_loads(*flow_, stepper_, reductions, model);
    reductions.probes = model.add_probes<ProbeReader<Real>>(
        problem.probes.size(), [flow = flow_] { return flow->overview.probes; },
        [self = *this](const State& state) { return ProbeReader<Real>{self.macroscopic(state)}; });
    return reductions;
  }

  void declare_surfaces(engine::Model& model) const {
    for (std::size_t body = 0; body < flow_->problem.bodies.size(); ++body) {
      model.surfaces.push_back({flow_->problem.bodies[body].name, values_a_facet, surface_fields(),
                                [flow = flow_, body](int subgrid) -> const std::vector<int>& {
                                  return flow->domain_of(subgrid)->facets[body].plane_starts;
                                },
                                [self = *this, body](const State& state) {
                                  return state[self.kernels_].measure_facets(
                                      *state.stream, self.stepper_.step_from(state), body, body);
                                },
                                [flow = flow_, body] { return map_surface(*flow, body); }});
    }
  }

  void declare_diagnostics(engine::Model& model) const {
    const Problem& problem = flow_->problem;
    const Reductions reductions = declare_reductions(model);
    add_columns(model, *flow_, reductions);
    add_accuracy_checks(model, *flow_, reductions);
    if (problem.seepage) add_permeability(model, *flow_, reductions);

    const Index momentum = problem.layout.to_grid(Index{jx, jy, jz});
    const double unit = flow_->lattice.units.velocity;
    model.watched.push_back(
        {.name = "speed",
         .field = moments_,
         .components = {momentum.begin(), momentum.begin() + Dimensions},
         .unit = unit,
         .possible = {0, lattice_speed::sound * unit},
         .summarise = [flow = flow_, box = reductions.box](
                          const engine::Totals& totals) { return summarise_speed(*flow, totals[box]); },
         .excluded = [kernels = kernels_](const State& state) { return state[kernels].marks(); }});
  }

  const Flow* flow_;
  engine::FieldId moments_;
  engine::BlockData<Kernels> kernels_;
  Stepper<Dimensions, Real> stepper_;
};

}  // namespace

template <int Dimensions, class Real>
Stepper<Dimensions, Real> declare(const Flow& flow, const std::optional<Lift>& lift, engine::Model& model) {
  model.clock = flow.lattice.clock;
  model.subgrids = flow.problem.subgrids;
  model.periodic = flow.problem.space().periodic;
  model.break_steps.merge(flow.lattice.first_outflow_steps());
  model.divergence_advice = explain_divergence(flow);
  return Declaration<Dimensions, Real>(flow, lift, model).stepper();
}

template Stepper<2, float> declare(const Flow&, const std::optional<Lift>&, engine::Model&);
template Stepper<2, double> declare(const Flow&, const std::optional<Lift>&, engine::Model&);
template Stepper<3, float> declare(const Flow&, const std::optional<Lift>&, engine::Model&);
template Stepper<3, double> declare(const Flow&, const std::optional<Lift>&, engine::Model&);

}  // namespace slipstream::flow
