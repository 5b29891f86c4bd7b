#include "sim/library/user_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/geometry/probes.hpp"
#include "sim/library/solver.hpp"

namespace slipstream::library {
namespace {

using detail::Declaration;

class UserModel final : public engine::Model {
 public:
  UserModel(const engine::ModelInput& input, const std::string& name,
            const std::function<void(slipstream::Model&)>& describe, engine::Warnings& warnings)
      : model_(input, name, describe, warnings),
        changing_(model_.changing()),
        probes_(geometry::read_probes(input.root["probes"], input.grid)) {
    place_probes();
    traits_ = {.arrays = {},
               .stages = {},
               .halo = model_.halo,
               .periodic = model_.periodic,
               .clock = *model_.clock,
               .fields = {},
               .default_fields = {},
               .columns = column_names(),
               .tally_bytes = places().probed(changing_.size()),
               .initial_bytes = sizeof(double),
               .cue_bytes = (detail::first_signal + model_.signals.size()) * sizeof(double),
               .watched_field = model_.variables[changing_[0]].name,
               .watched_array = changing_[0],
               .has_stop_rule = !model_.stops.empty(),
               .replayable = true};
    declare_arrays();
    declare_stages();
    declare_fields();
    for (const Declaration::Stop& stop : model_.stops)
      detail::require(std::ranges::count(traits_.columns, stop.column) != 0,
                      fmt::format("there is no column \"{}\" to stop on; use one of: {}", stop.column,
                                  fmt::join(traits_.columns, ", ")));
  }

  const engine::ModelTraits& traits() const override { return traits_; }
  std::size_t solver_bytes(const gpu::Box& slab) const override { return scratch_bytes(model_, slab); }
  std::unique_ptr<engine::Solver> make_solver(gpu::Device& device, const gpu::Box& slab) const override {
    return library::make_solver(model_, probe_cells_, device, slab);
  }

  engine::Reading read(std::span<const std::byte> tallies) const override {
    const TallyPlaces at = places();
    std::size_t number = 0;
    const auto next_spread = [&] {
      return gpu::sum_planes<gpu::MinMaxSum>(tallies, at.spread(number++), model_.layout.size[2]);
    };
    engine::Reading reading;
    std::vector<double>& values = reading.values;
    while (number < changing_.size()) {
      const auto [min, max, sum] = next_spread();
      values.insert(values.end(), {min, max, sum / static_cast<double>(model_.grid.box().cells())});
    }
    reading.min = values[0];
    reading.max = values[1];
    reading.levels = {values[2], values[0], values[1]};
    for (const Declaration::Column& column : model_.columns) {
      const auto [min, max, sum] = next_spread();
      // Of the three, only the sum keeps a NaN.
      values.push_back(column.how == Reduce::sum || std::isnan(sum) ? sum
                       : column.how == Reduce::min                  ? min
                                                                    : max);
    }
    std::size_t first_cell = 0;
    for (const geometry::Stencil& stencil : stencils_) {
      for (std::size_t array = 0; array < changing_.size(); ++array) {
        double& value = values.emplace_back();
        for (std::size_t term = 0; term < stencil.terms.size(); ++term)
          value +=
              stencil.terms[term].weight * gpu::read_at<double>(tallies, at.probed(array, first_cell + term));
      }
      first_cell += stencil.terms.size();
    }
    return reading;
  }

  bool is_done(const io::Row& row) const override {
    // What a stage works out, such as a residual, is still 0 at step 0.
    return row.stamp.step > 0 && std::ranges::any_of(model_.stops, [&](const Declaration::Stop& stop) {
             const double value =
                 row.values[std::ranges::find(traits_.columns, stop.column) - traits_.columns.begin()];
             return !std::isnan(value) && stop.is_done(value, row.stamp.time);
           });
  }

  std::string explain_divergence() const override {
    return "a value there is no longer finite. That may have spread from elsewhere for up to 100 steps, and "
           "monitor.every_steps = 1 finds its start; try a shorter time.step";
  }

 private:
  TallyPlaces places() const { return {model_, probe_cells_.size()}; }

  void place_probes() {
    geometry::Space space{model_.grid};
    for (int face = 0; face < 6; ++face)
      space.faces[face] =
          model_.periodic[face / 2] ? geometry::FaceExtension::periodic : geometry::FaceExtension::wall;
    const std::vector<geometry::Body> no_bodies;
    const geometry::Voxels voxels(no_bodies, space);
    for (const geometry::Probe& probe : probes_) {
      for (const geometry::Stencil::Term& term : stencils_.emplace_back(find_stencil(probe, voxels)).terms)
        probe_cells_.push_back(
            {static_cast<int>(probe_cells_.size()), model_.layout.to_storage(*space.wrap(term.cell))});
    }
  }

  config::Names column_names() const {
    config::Names names;
    for (const int array : changing_) {
      for (const char* lead : {"min_", "max_", "box_"}) names.push_back(lead + model_.variables[array].name);
    }
    for (const Declaration::Column& column : model_.columns) {
      const bool is_free = std::ranges::count(names, column.name) == 0 && column.name != "step" &&
                           column.name != "time" && column.name != "residual";
      detail::require(is_free, fmt::format("the monitor has a column \"{}\" already", column.name));
      names.push_back(column.name);
    }
    for (const geometry::Probe& probe : probes_) {
      for (const int array : changing_) names.push_back(probe.name + '.' + model_.variables[array].name);
    }
    return names;
  }

  void declare_arrays() {
    using engine::StateArray;
    constexpr std::array kinds{StateArray::leapfrog, StateArray::in_place,
                               StateArray::constant};  // In the order of Storage.
    for (const Declaration::Variable& variable : model_.variables)
      traits_.arrays.push_back(
          {"state_" + variable.name, 1, variable.bytes(), kinds[static_cast<int>(variable.storage)]});
  }

  void declare_stages() {
    const auto note = [&](const detail::CellKernel& kernel) {
      traits_.runs_on_gpu = traits_.runs_on_gpu && kernel.on_gpu;
    };
    for (const Declaration::Stage& stage : model_.stages) {
      traits_.stages.push_back(stage.writes);
      if (stage.cells.on_cpu) {
        note(stage.cells);
      } else {
        traits_.runs_on_gpu = traits_.runs_on_gpu && stage.on_gpu;
        traits_.runs_on_cpu = traits_.runs_on_cpu && stage.on_cpu;
        traits_.replayable =
            false;  // The user's kernel may take the time as an argument, and needs ghost planes.
      }
    }
    for (const Declaration::Rule& rule : model_.rules) {
      traits_.amend_rules.push_back(rule.name);
      note(rule.kernel);
    }
    for (const Declaration::Column& column : model_.columns) note(column.kernel);
    for (const Declaration::Field& field : model_.fields) {
      if (field.arrays.empty()) note(field.kernel);
    }
  }

  /// By default a frame has all that changes, with vectors in place of their components.
  void declare_fields() {
    const auto is_component = [&](int array) {
      return std::ranges::any_of(model_.fields, [&](const Declaration::Field& field) {
        return field.arrays.size() > 1 && std::ranges::count(field.arrays, array) != 0;
      });
    };
    for (const auto& [name, units, arrays, kernel] : model_.fields) {
      traits_.averaged.push_back({static_cast<int>(traits_.fields.size()), true});
      traits_.fields.push_back({name, arrays.size() > 1 ? 3 : 1, units});
      if (arrays.size() > 1 ||
          (arrays.size() == 1 && std::ranges::count(changing_, arrays[0]) != 0 && !is_component(arrays[0])))
        traits_.default_fields.push_back(name);
    }
  }

  Declaration model_;
  std::vector<int> changing_;
  std::vector<geometry::Probe> probes_;
  std::vector<geometry::Stencil> stencils_;
  std::vector<ProbeCell> probe_cells_;
  engine::ModelTraits traits_;
};

}  // namespace

engine::ModelType model_type(const std::string& name, const std::function<void(Model&)>& describe) {
  const config::Names shared{"initial", "boundary", "probes"};
  const auto read = [=](const engine::ModelInput& input, engine::Warnings& warnings) {
    detail::require(std::ranges::count(shared, name) + std::ranges::count(engine::common_keys, name) == 0,
                    fmt::format("a model cannot be called \"{}\", which is a key of every case", name));
    return std::make_unique<UserModel>(input, name, describe, warnings);
  };
  config::Names tables = shared;
  tables.insert(tables.begin(), name);
  return {name, tables, read, engine::Order::plain};
}

}  // namespace slipstream::library
