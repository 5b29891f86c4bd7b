// The module's declarations: its field, its output quantities and its diagnostics.
#include "sim/models/transport/model.hpp"

#include <fmt/format.h>

#include "sim/models/flow/diagnostics/surface_fields.hpp"
#include "sim/models/flow/model.hpp"
#include "sim/models/transport/diagnostics/columns.hpp"
#include "sim/models/transport/diagnostics/facets.hpp"
#include "sim/models/transport/input/time_step.hpp"
#include "sim/models/transport/refinement/couplings.hpp"

namespace slipstream::transport {
namespace {

using engine::State;

Kind absent_from(const Problem& problem, std::size_t scalar) {
  return problem.is_temperature(scalar) ? kind::inert : kind::solid;
}

/// Returns the watts on a square metre that a gain of 1 through a side stands for.
double flux_unit(const Transport& transport) {
  return transport.problem.scalars.front().capacity * transport.flow->lattice.units.velocity;
}

std::optional<flow::Lift> find_lift(const Transport& transport, engine::FieldId field) {
  const Problem& problem = transport.problem;
  if (!problem.is_buoyant()) return std::nullopt;
  const flow::Units& units = transport.flow->lattice.units;
  flow::Lift lift{field,
                  problem.scalars.front().reference - problem.scalars.front().zero,
                  transport.flow->problem.layout.to_storage(problem.gravity),
                  {}};
  for (double& along : lift.per_kelvin)
    along *= -problem.expansion * units.length / (units.velocity * units.velocity);
  for (int subgrid = 0; subgrid < std::ssize(transport.flow->problem.subgrids); ++subgrid)
    lift.leaps.push_back(transport.duration(subgrid) == 2);
  return lift;
}

/// Throws InputError if a stream could not tell a scalar from another field.
void require_own_name(const config::Value& table, const std::string& name, const engine::Model& model) {
  const auto clashes = [&](const engine::Quantity& other) {
    const io::Field& field = other.description;
    return name == field.name || (field.components == 3 && name.size() == field.name.size() + 2 &&
                                  name.starts_with(field.name + '_'));
  };
  if (std::ranges::any_of(model.quantities, clashes) || name == "temperature" || name.starts_with("mean_") ||
      name.starts_with("rms_"))
    table[name].fail("has the name of a built-in field; rename it");
}

template <class Real>
engine::Initialiser make_initialiser(const Transport& transport, engine::FieldId field, std::size_t scalar) {
  return {sizeof(Real),
          [&transport, field, scalar](const State& state, const Box& planes, gpu::Span scratch) {
            Real* cells = scratch.on_host<Real>();
            std::fill_n(cells, planes.cells(), Real{0});
            Coefficients(transport, state.block->subgrid, scalar)
                .evaluate_initial_state(planes, [&](const Index& cell, double value) {
                  cells[planes.linear_index(cell)] = static_cast<Real>(value);
                });
            gpu::launch(*state.stream, planes,
                        Start<Real>{state.view<Real>(field), static_cast<int>(scalar), planes, cells});
          }};
}

/// The declared functions keep copies of this object.
template <int Dimensions, class Real>
class Declaration {
 public:
  Declaration(const Transport& transport, engine::Model& model)
      : transport_(&transport), stepper_(declare_step(transport, model)) {
    for (int box = 1; box < std::ssize(model.subgrids); ++box)
      flow::Coupler(transport.flow->problem.subgrids, box, Couplings(stepper_), model);
    for (std::size_t scalar = 0; scalar < transport.problem.scalars.size(); ++scalar) {
      declare_quantity(scalar, model);
      declare_monitor(transport, scalar, stepper_.values(), declare_reductions(scalar, model), model);
    }
    for (std::size_t body = 0; body < transport.flow->problem.bodies.size() && transport.problem.has_heat;
         ++body)
      heat_surface(body, model.surfaces[body]);
  }

 private:
  static Stepper<Dimensions, Real> declare_step(const Transport& transport, engine::Model& model) {
    const std::size_t scalars = transport.problem.scalars.size();
    // After an even step, the flow still needs the temperature from before it.
    const bool keeps_older = transport.problem.is_buoyant() && transport.duration(0) == 2;
    const engine::FieldId field =
        model.add_field({"scalars", engine::element_of<Real>, static_cast<int>(scalars),
                         keeps_older ? engine::Buffering::leapfrog : engine::Buffering::swapped});
    for (std::size_t scalar = 0; scalar < scalars; ++scalar)
      model.initialisers.push_back(make_initialiser<Real>(transport, field, scalar));
    model.cycle = transport.duration(0);
    model.min_ghost_depth = 2;
    model.can_accelerate = transport.problem.has_heat;
    return {transport, flow::declare<Dimensions, Real>(*transport.flow, find_lift(transport, field), model),
            field, model};
  }

  ReadScalar<Real> reader(const State& state, std::size_t scalar) const {
    return {stepper_.template view<const Real>(state, scalar),
            stepper_.tables(state).kinds,
            absent_from(transport_->problem, scalar),
            transport_->problem.scalars[scalar].zero,
            {}};
  }

  void declare_quantity(std::size_t number, engine::Model& model) const {
    const Scalar& scalar = transport_->problem.scalars[number];
    const bool is_heat = transport_->problem.is_temperature(number);
    if (!is_heat) require_own_name(transport_->flow->problem.root["scalar"], scalar.name, model);
    model.quantities.push_back(
        {{.name = scalar.name,
          .units = scalar.unit,
          .usual = usual_range(transport_->problem, transport_->flow->problem, number)},
         true,
         engine::Averages::mean_and_rms,
         [self = *this, number](const State& state, const engine::PackTarget& target) {
           ReadScalar<Real> reader = self.reader(state, number);
           if (!std::holds_alternative<engine::Accumulate>(target)) {
             self.stepper_.flow().place_movers(state);
             reader.marks = self.stepper_.mover_marks(state);
           }
           pack_field(*state.stream, reader, target);
         }});
    if (!is_heat) return;
    const auto pack = [self = *this](const State& state, const engine::PackTarget& target) {
      self.stepper_.read_walls(state, *state.stream);
      pack_field(*state.stream,
                 ReadHeatFlux<Dimensions, Real>{self.stepper_.read(state, 0),
                                                self.transport_->flow->problem.layout.axes,
                                                flux_unit(*self.transport_)},
                 target);
    };
    model.quantities.push_back({{"heat_flux", 3, "W/m^2"}, false, engine::Averages::none, pack});
  }

  flow::Scale scale_of(const State& state) const {
    return transport_->flow->problem_of(state.block->subgrid).scale();
  }

  Reductions declare_reductions(std::size_t scalar, engine::Model& model) const {
    const Problem& problem = transport_->problem;
    const flow::Problem& flow = transport_->flow->problem;
    const bool is_heat = problem.is_temperature(scalar);
    Reductions reductions;
    // The first reduction also measures the contacts, which the later ones sum.
    reductions.cells =
        model.add_reduction<CellSums>([self = *this, scalar](const State& state, const auto& reduce) {
          const flow::Scale scale = self.scale_of(state);
          reduce(state.block->cells,
                 MeasureCells<Dimensions, Real>{self.stepper_.read(state, scalar).step,
                                                absent_from(self.transport_->problem, scalar), scale.area,
                                                scale.volume, self.stepper_.mover_marks(state)});
          if (scalar == 0) self.stepper_.read_walls(state, *state.stream);
          self.stepper_.measure_contacts(state, scalar);
        });
    const auto sum_group = [&](std::size_t group) {
      return model.add_reduction<SurfaceSums>([self = *this, group](const State& state, const auto& reduce) {
        const BlockTables<Real>& tables = self.stepper_.tables(state);
        const auto& [items, plane_starts, range] = tables.groups[group];
        reduce(range, SumContacts{items, plane_starts, tables.slab.low[2], tables.measured,
                                  self.scale_of(state).area});
      });
    };
    const std::vector<Exchange>& exchanges = problem.scalars[scalar].exchanges;
    for (std::size_t surface = 0; surface < exchanges.size(); ++surface) {
      const bool conducts = is_heat && surface < flow.bodies.size() && problem.conducts(surface);
      if (conducts) reductions.bodies[surface] = declare_body(surface, model);
      if (conducts || exchanges[surface].type != Condition::insulated)
        reductions.surfaces[surface] = sum_group(surface);
    }
    if (!problem.scalars[scalar].points.empty()) reductions.points = sum_group(exchanges.size());
    for (std::size_t section = 0; section < flow.sections.size(); ++section)
      reductions.sections.push_back(
          declare_section(flow::FacetNumbers(flow).first_section + section, scalar, model));
    reductions.probes = model.add_probes<ReadScalar<Real>>(
        flow.probes.size(),
        [transport = transport_, is_heat] {
          return is_heat ? transport->temperature_probes : transport->flow->overview.probes;
        },
        [self = *this, scalar](const State& state) { return self.reader(state, scalar); });
    return reductions;
  }

  engine::Reduction<Extent> declare_body(std::size_t body, engine::Model& model) const {
    return model.add_reduction<Extent>([self = *this, body](const State& state, const auto& reduce) {
      const int part = static_cast<int>(body) + 1;
      reduce(state.block->cells.intersection(
                 self.transport_->domains[state.block->subgrid].kinds.bounds_of(part)),
             MeasureBody<Real>{self.stepper_.template view<const Real>(state, 0),
                               self.stepper_.tables(state).kinds, part, self.scale_of(state).volume});
    });
  }

  engine::Reduction<SurfaceSums> declare_section(std::size_t group, std::size_t scalar,
                                                 engine::Model& model) const {
    return model.add_reduction<SurfaceSums>([stepper = stepper_, group, scalar](const State& state,
                                                                                const auto& reduce) {
      const flow::BlockKernels<Dimensions, Real>& kernels = state[stepper.flow().kernels];
      const flow::LinkRules<Dimensions, Real> rules = stepper.flow().step_from(state);
      reduce(
          kernels.facet_range(group),
          SumSection<Real>{kernels.template facet_sums<flow::FlowSums>(group, state.stream->device()),
                           rules.cells, rules.step.walls, stepper.template view<const Real>(state, scalar)});
    });
  }

  void heat_surface(std::size_t body, engine::Surface& surface) const {
    const Scalar& temperature = transport_->problem.scalars.front();
    const std::vector<flow::AreaMean> means{{{"temperature", 1, temperature.unit}, 1, temperature.zero},
                                            {{"heat_flux", 1, "W/m^2"}, flux_unit(*transport_)}};
    for (const flow::AreaMean& mean : means) surface.fields.push_back(mean.field);
    surface.components = sizeof(HeatedFacet) / sizeof(double);
    surface.make_map = [flow = transport_->flow.get(), body, means] {
      return flow::map_surface(*flow, body, means);
    };
    surface.measure = [stepper = stepper_, body, of_flow = surface.measure](const State& state) {
      const gpu::Device& device = state.stream->device();
      const gpu::Span measured = of_flow(state);
      const std::size_t count = measured.size() / sizeof(flow::FacetValues);
      const gpu::Span values = stepper.tables(state).facet_values.part(0, count * sizeof(HeatedFacet));
      stepper.read_walls(state, *state.stream);
      gpu::launch(*state.stream, {{}, {static_cast<int>(count), 1, 1}},
                  HeatFacets<Dimensions, Real>{stepper.read(state, 0), stepper.flow().step_from(state).cells,
                                               state[stepper.flow().kernels].facets_of(body),
                                               measured.on<flow::FacetValues>(device),
                                               values.on<HeatedFacet>(device)});
      return values;
    };
  }

  const Transport* transport_;
  Stepper<Dimensions, Real> stepper_;
};

/// Calls `declare.template operator()<Dimensions, Real>()` with those of the case.
template <class Declare>
void with_lattice(const engine::ModuleInput& input, const Declare& declare) {
  const auto in_precision = [&]<class Real>(Real /*precision*/) {
    input.grid.dimensions == 2 ? declare.template operator()<2, Real>()
                               : declare.template operator()<3, Real>();
  };
  const engine::Element precision =
      engine::read_precision(input.root["run"]["precision"].or_default("single"));
  precision == engine::Element::float32 ? in_precision(float{}) : in_precision(double{});
}

std::unique_ptr<engine::Module> read_flow(const engine::ModuleInput& input, engine::Model& model,
                                          engine::Warnings& warnings) {
  flow::Problem carrier(input, extend_flow(input.root), warnings);
  Problem problem(carrier, warnings);
  carrier.solids_take_probes = problem.has_conducting_body();
  const flow::StepDemands demands = demands_of(problem, carrier);
  auto flow = std::make_unique<flow::Flow>(std::move(carrier), demands, warnings);
  if (problem.scalars.empty()) {
    with_lattice(input, [&]<int Dimensions, class Real>() {
      flow::declare<Dimensions, Real>(*flow, std::nullopt, model);
    });
    return flow;
  }
  auto transport = std::make_unique<Transport>(std::move(flow), std::move(problem), warnings);
  with_lattice(input,
               [&]<int Dimensions, class Real>() { Declaration<Dimensions, Real>(*transport, model); });
  return transport;
}

}  // namespace

engine::ModelType flow_model_type() {
  return {"flow",
          {{{"flow", "initial", "boundary", "body", "probes", "section", "refine", "zone", "heat", "scalar",
             "units"},
            read_flow}}};
}

}  // namespace slipstream::transport
