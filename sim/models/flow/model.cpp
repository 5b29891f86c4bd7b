#include "sim/models/flow/model.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/flow/diagnostics/columns.hpp"
#include "sim/models/flow/host_tables.hpp"
#include "sim/models/flow/input/advice.hpp"
#include "sim/models/flow/input/mass_balance.hpp"
#include "sim/models/flow/slab_tables.hpp"
#include "sim/models/flow/solver.hpp"

namespace slipstream::flow {
namespace {

class FlowModel final : public engine::Model {
 public:
  FlowModel(const engine::ModelInput& input, engine::Warnings& warnings)
      : problem_(input, warnings), lattice_(choose_lattice_units(problem_, warnings)) {
    const io::Range speeds{0, 1.25 * lattice_.speed};
    const double head = problem_.density * lattice_.speed * lattice_.speed / 2;
    const double level = lattice_.units.zero_pressure;
    // The speed across a shear layer that is a twentieth of the box's shortest side thick.
    const int shortest =
        *std::min_element(input.grid.cells.begin(), input.grid.cells.begin() + input.grid.dimensions);
    const double shear = 20 * lattice_.speed / (shortest * input.grid.spacing);
    const std::optional<int> curl_axis = input.grid.dimensions == 2 ? std::optional(2) : std::nullopt;
    traits_ = {
        .arrays = {{.components = moment_count(input.grid.dimensions),
                    .value_bytes =
                        engine::read_precision(input.root["run"]["precision"].or_default("single"))}},
        .clock = lattice_.clock,
        .fields = {{.name = "velocity", .components = 3, .units = "m/s", .usual = speeds},
                   {.name = "pressure", .units = "Pa", .from_rest = io::Range{level - head, level + head}},
                   {.name = "speed", .units = "m/s", .usual = speeds},
                   {.name = "vorticity",
                    .components = 3,
                    .units = "1/s",
                    .only_component = curl_axis,
                    .from_rest = io::Range{0, shear}},
                   {"q_criterion", 1, "1/s^2"},
                   {"solid", 1, "1"}},
        .default_fields = {"velocity", "pressure"},
        .averaged = {{static_cast<int>(Field::velocity), true}, {static_cast<int>(Field::pressure), false}},
        .columns = monitor_columns(problem_),
        .tally_bytes = TallyPlaces(problem_).end(),
        .initial_bytes = sizeof(Conserved),
        .watched_field = "speed",
        .watched_components = input.grid.dimensions,
        .watched_range = {0, lattice_speed::sound * lattice_.units.velocity},
        .replayable = true,
        .graph_break_steps = lattice_.first_outflow_steps()};
    if (std::ranges::any_of(problem_.faces, [](const Boundary& face) { return face.signal.has_value(); }))
      traits_.cue_bytes = face_count * traits_.arrays[0].value_bytes;
    for (std::size_t face = 0; face < problem_.faces.size(); ++face)
      traits_.periodic[face / 2] = problem_.faces[face].is_periodic();
  }

  const engine::ModelTraits& traits() const override { return traits_; }

  engine::SetupReport prepare(engine::Detail detail, engine::Warnings& warnings) override {
    engine::SetupReport survey;
    if (detail == engine::Detail::full) {
      Domain& domain = domain_.emplace(problem_, lattice_);
      survey = geometry::survey(problem_.bodies, domain.voxels, domain.links, warnings);
      for (const geometry::Probe& probe : problem_.probes)
        domain.stencils.push_back(find_stencil(probe, domain.voxels));
      try_expressions(problem_, lattice_, domain);
      require_mass_balance(problem_, lattice_, domain);
      warn_of_sponges(problem_, domain, warnings);
    } else {
      survey = geometry::estimate_report(problem_.bodies, problem_.space(), warnings);
    }
    survey.metrics = advise(problem_, lattice_, warnings);
    return survey;
  }

  std::size_t solver_bytes(const Box& slab) const override {
    std::size_t bytes = problem_.bodies.empty() ? 0 : slab.with_range(2, 0, slab.extent(2) + 2).cells();
    for (int face = 0; face < face_count; ++face)
      bytes += wall_momentum_count(problem_, slab, face) * traits_.arrays[0].value_bytes;
    return bytes + (domain_ ? LinkTables::bytes(problem_, *domain_, slab) : 0);
  }

  std::unique_ptr<engine::Solver> make_solver(gpu::Device& device, const Box& slab) const override {
    return flow::make_solver(problem_, lattice_, domain_.value(), traits_.arrays[0].value_bytes, device,
                             slab);
  }

  engine::Reading read(std::span<const std::byte> tallies) const override {
    return read_tallies(problem_, lattice_, domain_.value(), tallies);
  }

  std::string explain_divergence() const override { return flow::explain_divergence(problem_, lattice_); }

 private:
  Problem problem_;
  LatticeUnits lattice_;
  std::optional<Domain> domain_;
  engine::ModelTraits traits_;
};

std::unique_ptr<engine::Model> read_model(const engine::ModelInput& input, engine::Warnings& warnings) {
  return std::make_unique<FlowModel>(input, warnings);
}

}  // namespace

engine::ModelType model_type() {
  return {"flow", {"flow", "initial", "boundary", "body", "probes"}, read_model};
}

}  // namespace slipstream::flow
