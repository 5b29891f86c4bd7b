#include "sim/engine/monitor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace slipstream::engine {
namespace {

/// "(0.1, 0.25) m"
std::string where(const Case& setup, std::int64_t stored) {
  const Index& size = setup.layout.size;
  const Index cell = setup.layout.to_grid(Index{static_cast<int>(stored % size[0]),
                                                static_cast<int>(stored / size[0] % size[1]),
                                                static_cast<int>(stored / size[0] / size[1])});
  const Point centre = setup.grid.centre(cell);
  return fmt::format("({:.6g}) m", fmt::join(centre.begin(), centre.begin() + setup.grid.dimensions, ", "));
}

std::string describe_breach(const Limit& limit) {
  if (std::isinf(limit.least)) return fmt::format("rose above {:g}", limit.most);
  if (std::isinf(limit.most)) return fmt::format("fell below {:g}", limit.least);
  return fmt::format("left the range from {:g} to {:g}", limit.least, limit.most);
}

}  // namespace

Monitor::Monitor(const Case& setup, const Partitions& partitions)
    : setup_(&setup),
      partitions_(&partitions),
      layout_(setup),
      residual_(setup.start.ledger.residual),
      columns_(setup.columns()),
      ledger_(setup.start.ledger) {
  ledger_.settings = setup.settings;
  ledger_.axes = setup.layout.axes;
  if (setup.average) ledger_.sampling = {setup.average->schedule.first, setup.average->schedule.period};
  if (ledger_.steady_step >= 0) pass({Status::steady, ledger_.steady_step, ""});
}

bool Monitor::is_spoilt() const {
  return std::ranges::any_of(verdicts_,
                             [](const Verdict& verdict) { return verdict.status != Status::steady; });
}

std::string Monitor::when(std::int64_t step) const {
  return fmt::format("step {} (t = {:g} s)", step, setup_->traits().clock.stamp(step).time);
}

void Monitor::pass(Verdict verdict) {
  const auto known = std::ranges::find(verdicts_, verdict.status, &Verdict::status);
  if (known == verdicts_.end()) {
    verdicts_.push_back(std::move(verdict));
  } else if (verdict.step < known->step) {
    *known = std::move(verdict);
  }
  std::ranges::stable_sort(verdicts_, {}, &Verdict::step);
}

void Monitor::merge_pages(const Batch& batch) {
  page_.assign(layout_.words_of(batch), 0);
  const std::size_t latches = layout_.counts_at();
  for (const Partition& partition : *partitions_) {
    const std::span<const gpu::Word> page = partition.logbook().page(batch);
    for (std::size_t at = 0; at < latches; ++at) page_[at] = std::max(page_[at], page[at]);
    for (std::size_t at = latches; at < page.size(); ++at) page_[at] += page[at];
  }
  setup_->team->merge(std::span(page_).first(latches), io::Team::Merge::most);
  if (page_.size() > latches) setup_->team->merge(std::span(page_).subspan(latches), io::Team::Merge::sum);
}

std::vector<io::Row> Monitor::read(const Batch& batch) {
  merge_pages(batch);
  read_latches(batch);
  std::vector<io::Row> rows;
  int tally = 0;
  for (std::int64_t step = batch.first; step <= batch.last; ++step) {
    if (!batch.is_tallied(step)) continue;
    if (std::optional<io::Row> row = read_tally(batch, tally++, step)) rows.push_back(std::move(*row));
  }
  ledger_.step = batch.last;
  ledger_.sampling.samples = batch.samples;
  for (std::size_t guard = 0; guard < setup_->guards.size(); ++guard)
    ledger_.amended[setup_->guards[guard].name] = amended(layout_.counts_at(), guard);
  return rows;
}

void Monitor::read_latches(const Batch& batch) {
  // A latch stays tripped, so later batches show it too. `pass` keeps the earliest.
  for (std::size_t number = 0; number <= setup_->guards.size(); ++number) {
    const gpu::Word latch = page_[number];
    if (latch == 0) continue;
    const std::int64_t step = batch.first + Latch::step_in_batch(latch);
    const std::string place =
        fmt::format("at {}, first at {}", when(step), where(*setup_, Latch::cell(latch)));
    if (number == 0) {
      pass({Status::diverged, step,
            fmt::format("the run diverged {}: {}. Values from that step on only show where", place,
                        setup_->model->explain_divergence())});
    } else {
      const Guard& guard = setup_->guards[number - 1];
      pass({Status::guard, step,
            fmt::format("guard.{} stopped the run: the {} {} {}", guard.name, setup_->traits().watched_field,
                        describe_breach(guard.limit), place)});
    }
  }
}

std::optional<io::Row> Monitor::read_tally(const Batch& batch, int tally, std::int64_t step) {
  const auto tallies =
      std::span(page_).subspan(layout_.tally_at(tally) + layout_.guards, layout_.tally_words);
  Reading reading = setup_->model->read(std::as_bytes(tallies));
  if (ledger_.warning.empty() && !reading.warning.empty())
    ledger_.warning = fmt::format("by {} {}", when(step), reading.warning);
  if (!setup_->monitor.due(step, batch.ends_run && step == batch.last)) return std::nullopt;

  if (setup_->steady) follow_residual(batch, step, reading);
  io::Row row{setup_->traits().clock.stamp(step), std::move(reading.values)};
  if (setup_->monitor.due(step, false) && setup_->model->is_done(row)) {
    pass({Status::steady, step, ""});
    if (ledger_.steady_step < 0) ledger_.steady_step = step;
  }
  if (setup_->steady) row.values.insert(row.values.begin(), residual_.value);
  for (std::size_t guard = 0; guard < setup_->guards.size(); ++guard)
    row.values.push_back(static_cast<double>(amended(layout_.tally_at(tally), guard)));

  if (setup_->monitor.due(step, false) && step > ledger_.rows.last_step)
    ledger_.rows = {ledger_.rows.count + 1, step};
  const bool is_counted_already = batch.number == 0 && setup_->start.ledger.sampling.period > 0;
  if (setup_->average && step >= setup_->average->schedule.first && setup_->monitor.due(step, false) &&
      !is_counted_already) {
    for (std::size_t column = 0; column < columns_.size(); ++column)
      ledger_.means[columns_[column]].add(row.values[column]);
  }
  return row;
}

void Monitor::follow_residual(const Batch& batch, std::int64_t step, const Reading& reading) {
  const bool is_last = step == batch.last;
  residual_.see(reading.least, reading.most);
  if (batch.compares && is_last && residual_.is_below(*setup_->steady)) {
    residual_.start_from(step, reading.levels);
  } else if (batch.compares && is_last) {
    // Doubles that are not negative have the order of their bits.
    const auto change = std::bit_cast<double>(
        std::ranges::max(std::span(page_).subspan(layout_.changes_at(), layout_.planes)));
    residual_.compare(step, change, reading.levels);
    if (residual_.is_below(*setup_->steady)) pass({Status::steady, step, ""});
  }
  if (batch.has_extra_row && is_last) return;
  ledger_.residual = residual_;
  if (ledger_.steady_step < 0 && residual_.is_below(*setup_->steady)) ledger_.steady_step = step;
}

gpu::Word Monitor::amended(std::size_t counts_at, std::size_t guard) const {
  const auto& before = setup_->start.ledger.amended;
  const auto found = before.find(setup_->guards[guard].name);
  return (found == before.end() ? 0 : found->second) + page_[counts_at + guard];
}

}  // namespace slipstream::engine
