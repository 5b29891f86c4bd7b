#include "sim/engine/case/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/predicate.hpp>

#include "config/error.hpp"
#include "sim/engine/case/derived_columns.hpp"
#include "sim/engine/input/field_files.hpp"
#include "sim/engine/restart/checkpoint_arrays.hpp"

namespace slipstream::engine {
namespace {

using config::Value;

const ModelType& read_model_type(const Value& root, const std::vector<ModelType>& models) {
  const auto allow_tables = [&](std::span<const ModelType> types) {
    config::Names keys(common_keys.begin(), common_keys.end());
    for (const ModelType& type : types) std::ranges::copy(type.tables(), std::back_inserter(keys));
    root.allow(keys);
  };
  if (!root["model"].exists()) allow_tables(models);  // Report a misspelt `model` key as such.
  config::Names names;
  for (const ModelType& type : models) names.push_back(type.name);
  const ModelType& type = models[root["model"].choice(names)];
  const config::Names own = type.tables();
  for (const ModelType& other : models) {
    for (const std::string& table : other.tables()) {
      if (root[table].exists() && std::ranges::count(own, table) == 0)
        root[table].fail(
            fmt::format("is an unknown key in this case; it belongs to model = \"{}\"", other.name));
    }
  }
  allow_tables({&type, 1});
  return type;
}

Checkpoints read_checkpoints(const Value& table, Case& input) {
  table.allow({"every", "every_steps", "every_minutes", "keep"});
  Checkpoints checkpoints{checkpoint_output(input), table.exists()};
  if (!table.exists()) return checkpoints;
  checkpoints.output.schedule = read_schedule(table, input.model->clock, input.warnings);
  if (table["every_minutes"].exists()) checkpoints.every_seconds = 60 * table["every_minutes"].positive();
  checkpoints.keep =
      static_cast<int>(table["keep"].or_default(std::int64_t{checkpoints.keep}).integer(1, 1'000'000));
  return checkpoints;
}

/// Records the grid in one form, so that a resumed run can compare it however the case file wrote it.
void note_grid(const Value& table, const Grid& grid) {
  table["cells"].note_reading(describe(grid));
  table["origin"].note_reading(
      fmt::format("[{}]", fmt::join(grid.origin.begin(), grid.origin.begin() + grid.dimensions, ", ")));
  table["spacing"].note_reading(fmt::format("{:.12g}", grid.spacing));
}

void read_io(const Value& table, Case& input) {
  table.allow({"mode", "buffers", "memory", "when_full"});
  enum Mode { async, sync, off };
  const int mode = table["mode"].or_default("async").choice({"async", "sync", "off"});
  if (mode == off) input.outputs.clear();
  input.io.synchronous = mode == sync;
  input.io.buffers = static_cast<int>(table["buffers"].or_default(std::int64_t{2}).integer(1, 1024));
  input.io.skip_when_full = table["when_full"].or_default("wait").choice({"wait", "skip"}) == 1;
  if (table["memory"].exists()) {
    input.io.pinned_bytes = static_cast<std::size_t>(std::min(table["memory"].positive(), 1e18));
  }
}

void read_steady(const Value& value, Case& input) {
  if (!value.exists()) return;
  if (input.model->watched.empty()) value.fail("cannot work, since this model watches no field; remove it");
  if (input.model->stop_rule)
    value.fail("cannot work, since this model has its own rule for stopping; remove it");
  input.steady = value.positive();
  if (*input.steady >= 1) value.fail("must be below 1: it is a share of the field's range, such as 1e-3");
}

int read_steps_per_pass(const Value& value) {
  try {
    const std::variant<double, std::string> given = value.or_default("auto").number_or_text();
    const std::string* text = std::get_if<std::string>(&given);
    if (text != nullptr && boost::iequals(*text, "auto")) return 0;
    return static_cast<int>(value.integer(1, 3));
  } catch (const config::InputError&) {
    value.fail(R"(must be "auto", 1, 2 or 3)");
  }
}

BatchPolicy choose_batch_policy(const Case& input, const Value& run) {
  // A fast GPU needs a good part of a millisecond for this much state, so reporting once per batch costs
  // little.
  constexpr double bytes_a_batch = 1 << 30;
  const double bytes = count_updates(input.model->subgrids) * static_cast<double>(input.model->cell_bytes());
  const double least = std::bit_ceil(2U * std::max(input.model->steps_per_pass(), 2));
  const auto batch =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(bytes_a_batch / bytes, least, 64.0))));
  const bool wants_graphs = run["graphs"].or_default("auto").choice({"auto", "off"}) == 0;
  return {batch, 4 * batch, wants_graphs && input.model->replayable,
          read_steps_per_pass(run["steps_per_pass"])};
}

}  // namespace

config::Names Case::columns() const {
  config::Names names;
  for (const Column& column : model->columns) names.push_back(column.name);
  if (steady) names.insert(names.begin(), "residual");
  for (const Guard& guard : guards) names.push_back(guard.name + ".amended");
  return names;
}

config::Settings settings_so_far(const config::Document& document, const std::vector<ModelType>& models) {
  config::Names names{"model",           "grid.cells",    "grid.spacing", "grid.origin",    "time.step",
                      "time.accelerate", "run.precision", "run.seed",     "monitor.columns"};
  for (const ModelType& type : models) std::ranges::copy(type.tables(), std::back_inserter(names));
  return document.settings(names);
}

Case read_case(const config::Document& document, const std::vector<ModelType>& models) {
  const Value root = document.root();
  const ModelType& type = read_model_type(root, models);
  config::check_names(root);

  Case input{document};
  input.grid = read_grid(root["grid"], input.warnings);
  document.set_field_reader(field_reader_for(input.grid));
  config::check_parameters(root);
  input.layout = Layout(input.grid, type.order);
  note_grid(root["grid"], input.grid);

  const Value run = root["run"];
  run.allow({"precision", "seed", "halo_path", "graphs", "steps_per_pass", "max_minutes"});
  const std::int64_t seed = run["seed"].or_default(std::int64_t{0}).integer(0, std::int64_t{1} << 53);
  input.halos_through_host = run["halo_path"].or_default("auto").choice({"auto", "host"}) == 1;
  input.model = std::make_shared<Model>(
      type, ModuleInput{root, input.grid, input.layout, static_cast<std::uint64_t>(seed)}, input.warnings);
  if (run["max_minutes"].exists()) input.max_seconds = 60 * run["max_minutes"].positive();

  if (const Value accelerate = root["time"]["accelerate"];
      accelerate.exists() && !input.model->can_accelerate)
    accelerate.fail("works only where heat is conducted; remove it");
  const Value step = root["time"]["step"];
  if (step.earlier()) step.or_default(*step.earlier());  // The saved case then fixes the same step.
  step.note_reading(fmt::to_string(input.model->clock.time_step));
  const Value monitor = root["monitor"];
  monitor.allow({"every", "every_steps", "columns"});
  add_derived_columns(monitor["columns"], *input.model);
  input.settings = settings_so_far(document, models);

  if (!monitor["every"].exists()) monitor["every_steps"].or_default(std::int64_t{100});
  input.monitor = read_schedule(monitor, input.model->clock, input.warnings);

  read_steady(root["time"]["steady"], input);
  input.guards = read_guards(root["guard"], *input.model);
  input.batching = choose_batch_policy(input, run);
  input.outputs = read_outputs(root["output"], input);
  input.average = read_average(root["average"], *input.model, input.outputs, input.warnings);
  input.checkpoints = read_checkpoints(root["checkpoint"], input);
  read_io(root["io"], input);
  document.refuse_unused_parameters();
  return input;
}

}  // namespace slipstream::engine
