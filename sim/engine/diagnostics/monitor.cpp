#include "sim/engine/diagnostics/monitor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace slipstream::engine {
namespace {

/// Formats the centre of the cell with this number among all subgrids, as in "(0.1, 0.25) m".
std::string where(const RunSetup& setup, std::int64_t number) {
  const Subgrid& subgrid =
      *std::prev(std::ranges::upper_bound(setup.model().subgrids, number, {}, &Subgrid::first_cell));
  const std::int64_t stored = number - subgrid.first_cell;
  const Index& size = subgrid.layout.size;
  const Index cell = setup.input().layout.to_grid(Index{static_cast<int>(stored % size[0]),
                                                        static_cast<int>(stored / size[0] % size[1]),
                                                        static_cast<int>(stored / size[0] / size[1])});
  const Point centre = subgrid.grid.centre(cell);
  return fmt::format("({:.6g}) m",
                     fmt::join(centre.begin(), centre.begin() + setup.input().grid.dimensions, ", "));
}

std::string describe_breach(const Limit& limit) {
  if (std::isinf(limit.min)) return fmt::format("rose above {:g}", limit.max);
  if (std::isinf(limit.max)) return fmt::format("fell below {:g}", limit.min);
  return fmt::format("left the range from {:g} to {:g}", limit.min, limit.max);
}

std::string name_a_few(config::Names names) {
  constexpr std::size_t max_named = 4;
  if (names.size() > max_named + 1) {
    names[max_named] = fmt::format("and {} more", names.size() - max_named);
    names.resize(max_named + 1);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

Monitor::Monitor(const RunSetup& setup, const Partitions& partitions)
    : setup_(&setup),
      partitions_(&partitions),
      layout_(setup.input()),
      residual_(setup.restart.metadata.residual),
      columns_(setup.input().columns()),
      last_values_(setup.model().columns.size()),
      metadata_(setup.restart.metadata) {
  metadata_.settings = setup.input().settings;
  metadata_.axes = setup.input().layout.axes;
  // A column that comes back later may have another meaning.
  std::erase_if(metadata_.means, [names = std::set(columns_.begin(), columns_.end())](const auto& mean) {
    return !names.contains(mean.first);
  });
  for (const Column& column : setup.model().columns) {
    if (!column.has_mean) without_mean_.insert(column.name);
  }
  if (setup.input().average)
    metadata_.sampling = {setup.input().average->schedule.first, setup.input().average->schedule.period};
  if (metadata_.steady_step >= 0) add_stop_reason({Status::steady, metadata_.steady_step, ""});
}

bool Monitor::is_invalid() const {
  return std::ranges::any_of(stop_reasons_,
                             [](const StopReason& reason) { return reason.status != Status::steady; });
}

std::string Monitor::when(std::int64_t step) const {
  return fmt::format("step {} (t = {:g} s)", step, setup_->model().clock.stamp(step).time);
}

void Monitor::add_stop_reason(StopReason reason) {
  const auto known = std::ranges::find(stop_reasons_, reason.status, &StopReason::status);
  if (known == stop_reasons_.end()) {
    stop_reasons_.push_back(std::move(reason));
  } else if (reason.step < known->step) {
    *known = std::move(reason);
  }
  std::ranges::stable_sort(stop_reasons_, {}, &StopReason::step);
}

void Monitor::merge_records(const Batch& batch) {
  record_.assign(layout_.words_of(batch), 0);
  const std::size_t violations = layout_.counts_at();
  for (const Partition& partition : *partitions_) {
    const std::span<const gpu::Word> record = partition.diagnostics().record(batch);
    for (std::size_t at = 0; at < violations; ++at) record_[at] = std::max(record_[at], record[at]);
    for (std::size_t at = violations; at < record.size(); ++at) record_[at] += record[at];
  }
  setup_->context.comm->all_reduce(std::span(record_).first(violations), io::Communicator::ReduceOp::max);
  if (record_.size() > violations)
    setup_->context.comm->all_reduce(std::span(record_).subspan(violations), io::Communicator::ReduceOp::sum);
}

std::vector<io::Row> Monitor::read(const Batch& batch) {
  merge_records(batch);
  read_violations(batch);
  std::vector<io::Row> rows;
  int measurement = 0;
  for (std::int64_t step = batch.first; step <= batch.last; ++step) {
    if (!batch.is_measured(step)) continue;
    if (std::optional<io::Row> row = read_measurement(batch, measurement++, step))
      rows.push_back(std::move(*row));
  }
  metadata_.step = batch.last;
  metadata_.sampling.samples = batch.samples;
  for (std::size_t guard = 0; guard < setup_->input().guards.size(); ++guard)
    metadata_.amended[setup_->input().guards[guard].name] = amended(layout_.counts_at(), guard);
  return rows;
}

void Monitor::read_violations(const Batch& batch) {
  // A violation is never cleared, so later batches show it too. `add_stop_reason` keeps the earliest.
  for (std::size_t number = 0; number <= setup_->input().guards.size(); ++number) {
    const gpu::Word violation = record_[number];
    if (violation == 0) continue;
    const std::int64_t step = batch.first + FirstViolation::step_in_batch(violation);
    const std::string place =
        fmt::format("at {}, first at {}", when(step), where(*setup_, FirstViolation::cell(violation)));
    if (number == 0) {
      add_stop_reason({Status::diverged, step,
                       fmt::format("the run diverged {}: {}. Values from that step on only show where", place,
                                   setup_->model().divergence_advice)});
    } else {
      const Guard& guard = setup_->input().guards[number - 1];
      add_stop_reason({Status::guard, step,
                       fmt::format("guard.{} stopped the run: the {} {} {}", guard.name,
                                   setup_->model().watched[guard.limit.quantity].name,
                                   describe_breach(guard.limit), place)});
    }
  }
}

std::optional<io::Row> Monitor::read_measurement(const Batch& batch, int measurement, std::int64_t step) {
  const auto stored = std::span(record_).subspan(layout_.measurement_at(measurement) + layout_.guards,
                                                 layout_.measurement_words);
  const Model& model = setup_->model();
  Totals totals = model.combine(std::as_bytes(stored));
  measured_step_ = totals.step = step;
  check_accuracy(totals);
  if (!setup_->input().monitor.due(step, batch.ends_run && step == batch.last)) return std::nullopt;

  if (setup_->input().steady) follow_residual(batch, step, totals);
  evaluate_columns(totals);
  io::Row row{model.clock.stamp(step), last_values_ = totals.columns};
  if (setup_->input().monitor.due(step, false) && model.stop_rule && model.stop_rule(row)) {
    add_stop_reason({Status::steady, step, ""});
    if (metadata_.steady_step < 0) metadata_.steady_step = step;
  }
  if (setup_->input().steady) row.values.insert(row.values.begin(), residual_.value());
  for (std::size_t guard = 0; guard < setup_->input().guards.size(); ++guard)
    row.values.push_back(static_cast<double>(amended(layout_.measurement_at(measurement), guard)));

  if (setup_->input().monitor.due(step, false) && step > metadata_.rows.last_step)
    metadata_.rows = {metadata_.rows.count + 1, step};
  const bool is_counted_already = batch.number == 0 && setup_->restart.metadata.sampling.period > 0;
  if (setup_->input().average && step >= setup_->input().average->schedule.first &&
      setup_->input().monitor.due(step, false) && !is_counted_already) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!without_mean_.contains(columns_[column]))
        metadata_.means[columns_[column]].add(row.values[column]);
    }
  }
  return row;
}

void Monitor::evaluate_columns(Totals& totals) {
  for (const Column& column : setup_->model().columns) {
    if (!column.follow) {
      totals.columns.push_back(column.value(totals));
      continue;
    }
    std::vector<double>& memory = last_memories_[column.name] = metadata_.memories[column.name];
    totals.columns.push_back(column.follow(totals, memory));
    // A resumed run has no row where the run before it happened to end.
    if (setup_->input().monitor.due(totals.step, false)) metadata_.memories[column.name] = memory;
  }
}

void Monitor::check_accuracy(const Totals& totals) {
  for (const AccuracyCheck& check : setup_->model().accuracy_checks) {
    const auto [problem, severity] = check.look(totals);
    if (problem.empty()) continue;
    const std::string text = fmt::format("by {} {}", when(totals.step), problem);
    if (check.from_share == 0) {
      if (metadata_.warning.empty()) metadata_.warning = text;
      continue;
    }
    RestartMetadata::Finding& known = metadata_.findings[check.name];
    if (severity >= known.severity || known.step < totals.step / 2) known = {0, totals.step, severity, text};
    known.last_step = totals.step;
  }
}

Warnings Monitor::warnings() const {
  Warnings warnings;
  if (!metadata_.warning.empty()) warnings.push_back(metadata_.warning);
  for (const AccuracyCheck& check : setup_->model().accuracy_checks) {
    const auto found = metadata_.findings.find(check.name);
    if (found != metadata_.findings.end() && static_cast<double>(found->second.last_step) >=
                                                 check.from_share * static_cast<double>(measured_step_))
      warnings.push_back(found->second.text);
  }
  config::Names drifting;
  config::Names undefined;
  for (std::size_t number = 0; number < last_values_.size(); ++number) {
    const Column& column = setup_->model().columns[number];
    const auto found = metadata_.means.find(column.name);
    if (found != metadata_.means.end() && found->second.drifts(column.scale)) drifting.push_back(column.name);
    if (column.doubt && last_memories_.contains(column.name)) {
      if (std::string doubt = column.doubt(last_memories_.at(column.name)); !doubt.empty())
        warnings.push_back(std::move(doubt));
    }
    if (column.has_mean && !std::isfinite(last_values_[number])) undefined.push_back(column.name);
  }
  if (!undefined.empty()) {
    warnings.push_back(
        fmt::format("these columns are not finite in the last row, and means leave such rows out: {}",
                    name_a_few(undefined)));
  }
  if (drifting.empty()) return warnings;
  std::ranges::stable_sort(drifting, std::greater(), [&](const std::string& name) {
    return std::ranges::count(setup_->model().main_results, name, &MainResult::column);
  });
  warnings.push_back(
      fmt::format("these means still drift, so their standard errors may be too small: {}; raise "
                  "average.start, and let the run go on longer",
                  name_a_few(drifting)));
  return warnings;
}

void Monitor::follow_residual(const Batch& batch, std::int64_t step, const Totals& totals) {
  const bool is_last = step == batch.last;
  const bool was_steady = residual_.is_below(*setup_->input().steady);
  const std::vector<WatchedQuantity>& watched = setup_->model().watched;
  residual_.all.resize(watched.size());
  for (std::size_t quantity = 0; quantity < watched.size(); ++quantity) {
    const FieldSummary summary = watched[quantity].summarise(totals);
    Residual& residual = residual_.all[quantity];
    residual.see(summary.min, summary.max);
    if (!batch.compares || !is_last) continue;
    // Non-negative doubles sort in the same order as their bit patterns.
    const auto change = std::bit_cast<double>(
        std::ranges::max(std::span(record_).subspan(layout_.changes_at(quantity), layout_.planes)));
    was_steady ? residual.start_from(step, summary.levels) : residual.compare(step, change, summary.levels);
  }
  if (!was_steady && residual_.is_below(*setup_->input().steady)) add_stop_reason({Status::steady, step, ""});
  if (batch.has_extra_row && is_last) return;
  metadata_.residual = residual_;
  if (metadata_.steady_step < 0 && residual_.is_below(*setup_->input().steady)) metadata_.steady_step = step;
}

gpu::Word Monitor::amended(std::size_t counts_at, std::size_t guard) const {
  const auto& before = setup_->restart.metadata.amended;
  const auto found = before.find(setup_->input().guards[guard].name);
  return (found == before.end() ? 0 : found->second) + record_[counts_at + guard];
}

}  // namespace slipstream::engine
