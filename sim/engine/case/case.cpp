#include "sim/engine/case/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "sim/engine/arrays.hpp"

namespace slipstream::engine {
namespace {

using config::Value;

const ModelType& read_model_type(const Value& root, const std::vector<ModelType>& models) {
  const auto allow_tables = [&](std::span<const ModelType> types) {
    config::Names keys(common_keys.begin(), common_keys.end());
    for (const ModelType& type : types) keys.insert(keys.end(), type.tables.begin(), type.tables.end());
    root.allow(keys);
  };
  if (!root["model"].exists()) allow_tables(models);  // It may be there, misspelt.
  config::Names names;
  for (const ModelType& type : models) names.push_back(type.name);
  const ModelType& type = models[root["model"].choice(names)];
  allow_tables({&type, 1});
  return type;
}

Checkpoints read_checkpoints(const Value& table, Case& setup) {
  table.allow({"every", "every_steps", "every_minutes", "keep"});
  Checkpoints checkpoints{checkpoint_output(setup), table.exists()};
  if (!table.exists()) return checkpoints;
  checkpoints.output.schedule = read_schedule(table, setup.traits().clock, setup.warnings);
  if (table["every_minutes"].exists()) checkpoints.every_seconds = 60 * table["every_minutes"].positive();
  checkpoints.keep =
      static_cast<int>(table["keep"].or_default(std::int64_t{checkpoints.keep}).integer(1, 1'000'000));
  return checkpoints;
}

/// However the grid is written, these say what it is.
void note_grid(const Value& table, const Grid& grid) {
  table["cells"].note_reading(describe(grid));
  table["origin"].note_reading(
      fmt::format("[{}]", fmt::join(grid.origin.begin(), grid.origin.begin() + grid.dimensions, ", ")));
  table["spacing"].note_reading(fmt::format("{:.12g}", grid.spacing));
}

void read_io(const Value& table, Case& setup) {
  table.allow({"mode", "buffers", "memory", "when_full"});
  enum Mode { async, sync, off };
  const int mode = table["mode"].or_default("async").choice({"async", "sync", "off"});
  if (mode == off) setup.outputs.clear();
  setup.io.synchronous = mode == sync;
  setup.io.buffers = static_cast<int>(table["buffers"].or_default(std::int64_t{2}).integer(1, 1024));
  setup.io.skip_when_full = table["when_full"].or_default("wait").choice({"wait", "skip"}) == 1;
  if (table["memory"].exists()) {
    setup.io.pinned_bytes = static_cast<std::size_t>(std::min(table["memory"].positive(), 1e18));
  }
}

void read_steady(const Value& value, Case& setup) {
  if (!value.exists()) return;
  if (setup.traits().watched_field.empty())
    value.fail("cannot work, since this model watches no field; remove it");
  if (setup.traits().has_stop_rule)
    value.fail("cannot work, since this model has its own rule for stopping; remove it");
  setup.steady = value.positive();
  if (*setup.steady >= 1) value.fail("must be below 1: it is a share of the field's range, such as 1e-3");
}

BatchPolicy choose_batch_policy(const Case& setup, const Value& graphs) {
  // Stepping through this much state takes a fast GPU most of a millisecond, beside which a batch's report is
  // cheap.
  constexpr double bytes_a_batch = 1 << 30;
  const ModelTraits& traits = setup.traits();
  std::size_t cell_bytes = 0;
  for (const StateArray& array : traits.arrays) cell_bytes += array.cell_bytes();
  const double bytes = static_cast<double>(setup.grid.box().cells()) * static_cast<double>(cell_bytes);
  const auto batch =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(bytes_a_batch / bytes, 4.0, 64.0))));
  const bool wanted = graphs.or_default("auto").choice({"auto", "off"}) == 0;
  return {batch, 4 * batch, wanted && batch >= 32 && traits.replayable && !setup.halos_through_host};
}

}  // namespace

config::Names Case::columns() const {
  config::Names names = traits().columns;
  if (steady) names.insert(names.begin(), "residual");
  for (const Guard& guard : guards) names.push_back(guard.name + ".amended");
  return names;
}

io::Results::Plan Case::results_plan() const {
  const auto shared_out = [&](const Output& output) {
    io::Series series = output.series;
    for (int rank = 0; rank < comm->size() && comm->size() > 1; ++rank) {
      const Box points = output.selection.points_in(layout.to_grid(slab_of(rank)));
      series.shares.push_back({points.low, points.size()});
    }
    return series;
  };
  io::Results::Plan plan{{}, columns(), checkpoints.keep, shared_out(checkpoints.output), comm};
  for (const Output& output : outputs) plan.series.push_back(shared_out(output));
  return plan;
}

config::Settings settings_so_far(const config::Document& document, const std::vector<ModelType>& models) {
  config::Names names{"model",     "grid.cells",    "grid.spacing", "grid.origin",
                      "time.step", "run.precision", "run.seed"};
  for (const ModelType& type : models) names.insert(names.end(), type.tables.begin(), type.tables.end());
  return document.settings(names);
}

Case read_case(const config::Document& document, const std::vector<ModelType>& models) {
  const Value root = document.root();
  const ModelType& type = read_model_type(root, models);
  config::check_parameters(root);

  Case setup{document};
  setup.grid = read_grid(root["grid"], setup.warnings);
  setup.layout = Layout(setup.grid, type.order);
  note_grid(root["grid"], setup.grid);

  const Value run = root["run"];
  run.allow({"precision", "seed", "halo_path", "graphs", "max_minutes"});
  const std::int64_t seed = run["seed"].or_default(std::int64_t{0}).integer(0, std::int64_t{1} << 53);
  setup.halos_through_host = run["halo_path"].or_default("auto").choice({"auto", "host"}) == 1;
  setup.model = type.read({root, setup.grid, setup.layout, static_cast<std::uint64_t>(seed)}, setup.warnings);
  if (run["max_minutes"].exists()) setup.max_seconds = 60 * run["max_minutes"].positive();

  const Value step = root["time"]["step"];
  if (step.earlier()) step.or_default(*step.earlier());  // So the saved case has the same step on its own.
  step.note_reading(fmt::to_string(setup.traits().clock.time_step));
  setup.settings = settings_so_far(document, models);

  const Value monitor = root["monitor"];
  monitor.allow({"every", "every_steps"});
  if (!monitor["every"].exists()) monitor["every_steps"].or_default(std::int64_t{100});
  setup.monitor = read_schedule(monitor, setup.traits().clock, setup.warnings);

  read_steady(root["time"]["steady"], setup);
  setup.guards = read_guards(root["guard"], setup.traits());
  setup.batching = choose_batch_policy(setup, run["graphs"]);
  setup.outputs = read_outputs(root["output"], setup);
  setup.average = read_average(root["average"], setup.traits(), setup.outputs, setup.warnings);
  setup.checkpoints = read_checkpoints(root["checkpoint"], setup);
  read_io(root["io"], setup);
  document.refuse_unused_parameters();
  return setup;
}

}  // namespace slipstream::engine
