// The heat module's declarations: its field, its step, its output quantities and its diagnostics.
#include "sim/models/heat/model.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/heat/block_kernels.hpp"

namespace slipstream::heat {
namespace {

using engine::State, engine::Totals;

struct Heat final : engine::Module {
  Heat(const engine::ModuleInput& input, engine::Warnings& warnings) : problem(input, warnings) {}

  void prepare(engine::Detail detail, engine::SetupReport& report, engine::Warnings& warnings) override {
    if (detail == engine::Detail::full) {
      const RegionMap& parts = domain.emplace(problem, warnings).parts;
      try_expressions(problem, *domain);
      report.add(
          geometry::describe(problem.bodies, problem.grid, {parts.cells.begin() + 1, parts.cells.end()}));
      report.solid = domain->voxels.solid();
    } else {
      report.add(geometry::describe(problem.bodies, problem.grid,
                                    geometry::estimate_solid_cells(problem.bodies, problem.space())));
    }
    report.metrics.push_back({"stable_time_step", "Longest stable step", problem.stable_step});
  }

  /// Returns a region's mean temperature minus Domain::zero. Region 0 stands for all cells that conduct.
  double mean(std::size_t region, const gpu::MinMaxSum& total) const {
    const std::int64_t conducting =
        problem.grid.box().cells() - (problem.filling().is_void() ? domain->parts.cells[0] : 0);
    return total.sum / static_cast<double>(region == 0 ? conducting : domain->parts.cells[region]);
  }

  Problem problem;
  std::optional<Domain> domain;
};

/// The declared functions keep copies of this object, through which they reach a block's field and tables.
template <class Real>
class Declaration {
 public:
  Declaration(const Heat& heat, engine::Model& model)
      : heat_(&heat),
        temperature_(model.add_field({"state", engine::element_of<Real>})),
        kernels_(model.add_block_data<Kernels>(
            [&heat](const engine::Block& block) { return table_bytes(heat, block.cells); },
            [&heat](gpu::Device& device, const engine::Block& block) {
              return std::make_shared<Kernels>(heat.problem, heat.domain.value(), device, block);
            })) {
    declare_signals(model);
    model.initialisers.push_back({sizeof(Real), std::bind_front(&Declaration::initialise, *this)});
    model.operations.push_back({engine::Operation::bulk,
                                {temperature_},
                                {temperature_},
                                std::bind_front(&Declaration::conduct, *this),
                                has_passes() ? steps_per_pass : 1});
    if (heat.problem.accelerates) declare_acceleration(model);
    model.passes_pay = passes_pay;
    declare_quantities(model);
    declare_diagnostics(model);
  }

 private:
  using Kernels = BlockKernels<Real>;
  using Signal = typename Kernels::Signal;

  static std::size_t table_bytes(const Heat& heat, const Box& slab) {
    const Problem& problem = heat.problem;
    const bool varies = problem.has_varying_source();
    std::size_t bytes = varies || !problem.bodies.empty() ? slab.cells() * (sizeof(StencilId) + 1) : 0;
    if (varies) bytes += slab.cells() * sizeof(Real);
    for (int face = 0; face < face_count; ++face) {
      if (problem.faces[problem.layout.grid_face(face)].exchanges())
        bytes += 2 * sizeof(Real) * engine::face_cells(problem.layout.size, slab, face).cells();
    }
    return bytes + (heat.domain ? heat.domain->stencils.size() *
                                      (sizeof(StencilCoefficients) + sizeof(Weights<double>))
                                : 0);
  }

  /// A pass needs a 3D box of one material, whose rows start and wrap at whole runs.
  bool has_passes() const {
    const Problem& problem = heat_->problem;
    const engine::Layout& layout = problem.layout;
    const bool wraps = problem.faces[layout.grid_face(0)].type == Condition::periodic;
    return problem.grid.dimensions == 3 && problem.bodies.empty() && !problem.has_varying_source() &&
           (wraps ? layout.size[0] : layout.pitch) % run_width<Real> == 0;
  }

  /// A pass computes a rim around each tile, which costs too much in a small or thin slab.
  static bool passes_pay(const gpu::Device& device, const engine::Block& block) {
    const Box& slab = block.cells;
    return (sizeof(Real) == sizeof(float) || device.has_fast_doubles()) && slab.cells() >= 1 << 20 &&
           std::ranges::min(slab.size()) >= 24;
  }

  /// A state within a pass has no temperatures to read.
  Step<Real> step_from(const State& state) const {
    return state[kernels_].step_from(
        state.fields.empty() ? gpu::View<const Real>{} : state.view<const Real>(temperature_),
        signals_ ? state[*signals_] : nullptr);
  }

  StateView<Real> view(const State& state) const { return state[kernels_].view_of(step_from(state)); }

  void initialise(const State& state, const Box& planes, gpu::Span scratch) const {
    Real* cells = scratch.on_host<Real>();
    evaluate_initial_state(heat_->problem, *heat_->domain, planes, [&](std::int64_t place, double value) {
      cells[place] = static_cast<Real>(value);
    });
    gpu::launch(*state.stream, planes, Start<Real>{state.view<Real>(temperature_), planes, cells});
  }

  /// Describes one of a task's steps, which count from 0.
  Step<Real> step_of(const engine::Task& task, std::size_t number) const {
    const bool is_last = number == task.between.size();
    Step<Real> step = step_from(number == 0 ? task.in : task.between[number - 1]);
    if (is_last) step.out = task.out.view<Real>(temperature_);
    step.first_plane = task.cells.low[2];
    step.end_plane = task.cells.high[2];
    step.bounds = (is_last ? task.out : task.between[number]).bounds;
    step.find_range();
    return step;
  }

  void conduct(const engine::Task& task) const {
    gpu::Stream& stream = task.stream();
    const auto pass = [&] { return Pass<Real>{step_of(task, 0), step_of(task, 1), step_of(task, 2)}; };
    Step<Real> step = step_of(task, 0);
    if (heat_->problem.accelerates) step.bounds.guards = 0;  // They apply to the accelerated result.
    if constexpr (gpu::with_cuda) {
      if (stream.device().is_gpu())
        return task.between.empty() ? step_on_gpu(stream, step) : pass_on_gpu(stream, pass());
    }
    task.between.empty() ? step_on_cpu(stream, step) : pass_on_cpu(stream, pass());
  }

  void declare_acceleration(engine::Model& model) const {
    const engine::FieldId momentum =
        model.add_field({"momentum", engine::element_of<Real>, 1, engine::Buffering::in_place, 0});
    const auto queue = [self = *this, momentum](const engine::Task& task) {
      gpu::launch(task.stream(), task.cells,
                  Accelerate<Real>{self.step_of(task, 0), self.view(task.in), task.out.view<Real>(momentum),
                                   task.in[self.kernels_].accelerations()});
    };
    model.operations.push_back({engine::Operation::sparse, {temperature_}, {temperature_, momentum}, queue});
  }

  void declare_signals(engine::Model& model) {
    engine::Signals signals;
    std::vector<int> faces;
    for (int face = 0; face < face_count; ++face) {
      const Condition& condition = heat_->problem.faces[heat_->problem.layout.grid_face(face)];
      if (!condition.signal) continue;
      signals.expressions.push_back(*condition.signal);
      faces.push_back(face);
    }
    if (faces.empty()) return;
    signals_ = model.add_step_parameters<Signal>(
        face_count, signals,
        [heat = heat_, faces](std::int64_t, std::span<const double> factors, Signal* values) {
          std::fill_n(values, face_count, Signal{});
          for (std::size_t number = 0; number < faces.size(); ++number)
            values[faces[number]] = {static_cast<Real>(factors[number]),
                                     static_cast<Real>(heat->domain->zero * (factors[number] - 1))};
        });
  }

  void declare_quantities(engine::Model& model) const {
    using engine::Averages;
    const auto add = [&](Quantity quantity, const io::Field& description, bool is_default,
                         Averages averages) {
      const auto pack = [self = *this, quantity](const State& state, const engine::PackTarget& target) {
        pack_field(*state.stream,
                   ReadQuantity<Real>{self.view(state), quantity, self.heat_->problem.layout.axes}, target);
      };
      model.quantities.push_back({description, is_default, averages, pack});
    };
    add(Quantity::temperature, {"temperature", 1, heat_->problem.temperature_unit}, true,
        Averages::mean_and_rms);
    add(Quantity::heat_flux, {"heat_flux", 3, "W/m^2"}, false, Averages::none);
    add(Quantity::solid, {"solid", 1, "1"}, heat_->problem.filling().is_void(), Averages::none);
  }

  void declare_diagnostics(engine::Model& model) const {
    const Heat& heat = *heat_;
    std::vector<engine::Reduction<gpu::MinMaxSum>> regions;
    for (int region = 0; region < std::ssize(heat.problem.parts); ++region) {
      const auto extent = [&heat, region] {
        return heat.problem.layout.to_storage(heat.domain->parts.boxes[region]);
      };
      const auto measure = [self = *this, extent, region](const State& state, const auto& reduce) {
        reduce(state.block->cells.intersection(extent()), Measure<Real>{self.view(state), region});
      };
      regions.push_back(model.add_reduction<gpu::MinMaxSum>(measure, extent));
    }
    const auto probes = model.add_probes<ProbeReader<Real>>(
        heat.problem.probes.size(), [&heat] { return heat.domain->probes; },
        [self = *this](const State& state) { return ProbeReader<Real>{self.view(state)}; });

    const auto add_temperature = [&](const std::string& name, auto value) {
      model.columns.push_back(
          {name, [&heat, value](const Totals& totals) { return heat.domain->zero + value(totals); }});
    };
    const auto show_last_column = [&] {
      model.main_results.push_back({model.columns.back().name, heat.problem.temperature_unit});
    };
    const auto all = regions[0];
    add_temperature("min_temperature", [all](const Totals& totals) { return totals[all].min; });
    add_temperature("max_temperature", [all](const Totals& totals) { return totals[all].max; });
    show_last_column();
    add_temperature("box_temperature",
                    [&heat, all](const Totals& totals) { return heat.mean(0, totals[all]); });
    for (std::size_t region = 1; region < regions.size(); ++region) {
      add_temperature(heat.problem.bodies[region - 1].name + ".max_temperature",
                      [own = regions[region]](const Totals& totals) { return totals[own].max; });
      show_last_column();
    }
    for (std::size_t probe = 0; probe < heat.problem.probes.size(); ++probe) {
      model.columns.push_back({heat.problem.probes[probe].name + ".temperature",
                               [=](const Totals& totals) { return totals(probes, probe)[0]; }});
      show_last_column();
    }

    const auto summarise = [&heat, regions](const Totals& totals) {
      const gpu::MinMaxSum box = totals[regions[0]];
      engine::FieldSummary summary{
          heat.domain->zero + box.min, heat.domain->zero + box.max, {heat.mean(0, box), box.min, box.max}};
      for (std::size_t region = 1; region < regions.size(); ++region) {
        if (heat.domain->parts.cells[region] > 0)
          summary.levels.push_back(heat.mean(region, totals[regions[region]]));
      }
      return summary;
    };
    model.watched.push_back({.name = "temperature", .field = temperature_, .summarise = summarise});
  }

  const Heat* heat_;
  engine::FieldId temperature_;
  engine::BlockData<Kernels> kernels_;
  std::optional<engine::StepParameters<Signal>> signals_;  ///< These exist only if a face has a signal.
};

std::unique_ptr<engine::Module> read_heat(const engine::ModuleInput& input, engine::Model& model,
                                          engine::Warnings& warnings) {
  auto heat = std::make_unique<Heat>(input, warnings);
  model.clock = heat->problem.clock;
  model.can_accelerate = true;
  for (int face = 0; face < 2 * input.grid.dimensions; ++face)
    model.periodic[face / 2] = heat->problem.faces[face].type == Condition::periodic;
  model.divergence_advice =
      "the temperature there is no longer a finite number; check the size and the units of the sources and "
      "fluxes";
  const engine::Element precision =
      engine::read_precision(input.root["run"]["precision"].or_default("double"));
  if (precision == engine::Element::float32) Declaration<float>(*heat, model);
  if (precision == engine::Element::float64) Declaration<double>(*heat, model);
  return heat;
}

}  // namespace

engine::ModelType model_type() {
  return {"heat", {{{"heat", "initial", "boundary", "body", "probes", "units"}, read_heat}}};
}

}  // namespace slipstream::heat
