#include "sim/models/heat/model.hpp"

#include "sim/geometry/voxels/report.hpp"
#include "sim/models/heat/solver.hpp"
#include "sim/models/heat/tables.hpp"

namespace slipstream::heat {
namespace {

class HeatModel final : public engine::Model {
 public:
  HeatModel(const engine::ModelInput& input, engine::Warnings& warnings) : problem_(input, warnings) {
    const std::size_t value_bytes =
        engine::read_precision(input.root["run"]["precision"].or_default("double"));
    traits_ = {.arrays = {{.value_bytes = value_bytes}},
               .clock = problem_.clock,
               .fields = {{"temperature", 1, "K"}, {"heat_flux", 3, "W/m^2"}, {"solid", 1, "1"}},
               .default_fields = {"temperature"},
               .averaged = {{static_cast<int>(Field::temperature), true}},
               .columns = {"min_temperature", "max_temperature", "box_temperature"},
               .tally_bytes = TallyPlaces(problem_).probe(problem_.probes.size()),
               .initial_bytes = value_bytes,
               .watched_field = "temperature",
               .replayable = true};
    if (problem_.filling().is_void()) traits_.default_fields.emplace_back("solid");
    for (const geometry::Body& body : problem_.bodies)
      traits_.columns.push_back(body.name + ".max_temperature");
    for (const geometry::Probe& probe : problem_.probes)
      traits_.columns.push_back(probe.name + ".temperature");
    for (int face = 0; face < 2 * input.grid.dimensions; ++face) {
      traits_.periodic[face / 2] = problem_.faces[face].type == Condition::periodic;
      if (problem_.faces[face].signal) traits_.cue_bytes = 2 * face_count * value_bytes;
    }
  }

  const engine::ModelTraits& traits() const override { return traits_; }

  engine::SetupReport prepare(engine::Detail detail, engine::Warnings& warnings) override {
    engine::SetupReport survey;
    if (detail == engine::Detail::full) {
      const RegionMap& parts = domain_.emplace(problem_, warnings).parts;
      try_expressions(problem_, *domain_);
      survey =
          geometry::describe(problem_.bodies, problem_.grid, {parts.cells.begin() + 1, parts.cells.end()});
      survey.solid = parts.solid;
    } else {
      survey = geometry::describe(problem_.bodies, problem_.grid,
                                  geometry::estimate_solid_cells(problem_.bodies, problem_.space()));
    }
    survey.metrics = {{"stable_time_step", "Longest stable step", problem_.stable_step}};
    return survey;
  }

  std::size_t solver_bytes(const Box& slab) const override {
    const bool varies = problem_.has_varying_source();
    std::size_t bytes = varies || !problem_.bodies.empty() ? slab.cells() * sizeof(StencilId) : 0;
    if (varies) bytes += slab.cells() * traits_.arrays[0].value_bytes;
    for (int face = 0; face < face_count; ++face) {
      if (problem_.faces[problem_.layout.grid_face(face)].exchanges())
        bytes +=
            2 * traits_.arrays[0].value_bytes * engine::face_cells(problem_.layout.size, slab, face).cells();
    }
    return bytes +
           (domain_ ? domain_->stencils.size() * (sizeof(StencilCoefficients) + sizeof(Weights<double>)) : 0);
  }

  std::unique_ptr<engine::Solver> make_solver(gpu::Device& device, const Box& slab) const override {
    return heat::make_solver(problem_, domain_.value(), traits_.arrays[0].value_bytes, device, slab);
  }

  engine::Reading read(std::span<const std::byte> tallies) const override {
    const Domain& domain = domain_.value();
    const TallyPlaces places(problem_);
    const auto total = [&](std::size_t part) {
      const Box box = problem_.layout.to_storage(domain.parts.boxes[part]);
      return gpu::sum_planes<Partial>(tallies, places.plane(part, box.low[2]), box.extent(2));
    };
    const Partial all = total(0);
    const std::int64_t cells =
        problem_.grid.box().cells() - (problem_.filling().is_void() ? domain.parts.cells[0] : 0);
    const double min = domain.zero + all.min;
    const double max = domain.zero + all.max;
    const double mean = all.sum / static_cast<double>(cells);
    engine::Reading reading{{min, max, domain.zero + mean}, min, max, {mean, all.min, all.max}};
    for (std::size_t part = 1; part < problem_.parts.size(); ++part) {
      const Partial body = total(part);
      reading.values.push_back(domain.zero + body.max);
      if (domain.parts.cells[part] > 0)
        reading.levels.push_back(body.sum / static_cast<double>(domain.parts.cells[part]));
    }
    for (std::size_t probe = 0; probe < problem_.probes.size(); ++probe)
      reading.values.push_back(gpu::read_at<double>(tallies, places.probe(probe)));
    return reading;
  }

  std::string explain_divergence() const override {
    return "the temperature there is no longer a finite number; check the size and the units of the sources "
           "and fluxes";
  }

 private:
  Problem problem_;
  std::optional<Domain> domain_;
  engine::ModelTraits traits_;
};

std::unique_ptr<engine::Model> read_model(const engine::ModelInput& input, engine::Warnings& warnings) {
  return std::make_unique<HeatModel>(input, warnings);
}

}  // namespace

engine::ModelType model_type() {
  return {"heat", {"heat", "initial", "boundary", "body", "probes"}, read_model};
}

}  // namespace slipstream::heat
