#include "sim/engine/loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/thread/thread_only.hpp>

namespace slipstream::engine {
namespace {

std::string why_unsteady(const Residual& residual, double tolerance) {
  if (!residual.has_scale()) return "nothing has changed, so there is no scale for the residual";
  const bool are_rows_rare = 4 * residual.span > static_cast<double>(residual.compared);
  const char* advice =
      are_rows_rare ? "let it run longer, or give the monitor more rows" : "let it run longer";
  if (residual.value < tolerance)
    return fmt::format("the residual is low, but the field is still drifting; {}", advice);
  return fmt::format("the residual is {:.3g}, and time.steady asks for {:g}; {}", residual.value, tolerance,
                     advice);
}

/// Warns of a signal that would still change after a run has stopped at a steady state.
void warn_of_later_change(const Model& model, std::int64_t step, Warnings& warnings) {
  constexpr double noticeable = 0.01;
  const Clock& clock = model.clock;
  for (const ParameterSource& source : model.parameters()) {
    for (const config::Expression& signal : source.signals.expressions) {
      const std::vector<double> values = config::sample_in_time(signal, clock.stamp(clock.steps).time);
      const auto [min, max] = std::ranges::minmax(values);
      const auto [low, high] = std::ranges::minmax(std::span(values).subspan(
          (std::ssize(values) - 1) * step / std::max<std::int64_t>(clock.steps, 1)));
      if (high - low <= noticeable * (max - min)) continue;
      return warnings.push_back(signal.source().message(
          fmt::format("changes after t = {:g} s, but the run was steady by then, and stopped; remove "
                      "time.steady to follow that change",
                      clock.stamp(step).time)));
    }
  }
}

}  // namespace

Loop::Loop(const RunSetup& setup, const MemoryPlan& memory, Partitions& partitions,
           std::deque<FrameStream>& streams, io::Sink& sink, const std::atomic<bool>& stop,
           ThreadGroup& threads)
    : setup_(setup),
      partitions_(partitions),
      streams_(streams),
      checkpoints_(setup.input().checkpoints.come_while_stepping() ? &streams.back() : nullptr),
      sink_(sink),
      stop_(stop),
      threads_(threads),
      deadline_(setup, memory),
      planner_(setup, memory.steps_per_pass),
      graphs_(setup, partitions),
      monitor_(setup, partitions),
      times_(partitions.size()),
      batch_barrier_(partitions.size(), [this] { plan_batch(); }),
      step_barrier_(partitions.size()),
      graph_barrier_(partitions.size(), [this] { graphs_.replay(planner_.batch(), halo_copier_); }),
      skip_barrier_(partitions.size(), [this] { drop_frames_with_no_room(); }) {
  const auto fail = [&threads](std::exception_ptr error) { threads.fail(std::move(error)); };
  rows_.emplace(fail);
  for (FrameStream& stream : streams) stream.open(sink, fail);
}

void Loop::close() noexcept {
  // The order matters: checkpoints are the last stream, and they wait for the rows and the other streams.
  rows_.reset();
  for (FrameStream& stream : streams_) stream.close();
}

void Loop::work(int index) {
  Partition& partition = partitions_[index];
  for (Batch batch; !batch.ends_run;) {
    // The last thread to reach the barrier does not wait, so it would miss an interruption there.
    boost::this_thread::interruption_point();
    batch_barrier_.wait();
    batch = planner_.batch();
    const bool may_skip = setup_.input().io.skip_when_full && !batch.ends_run && !frames_.empty();
    const auto barrier = [this] { step_barrier_.wait(); };
    if (replays_) {
      partition.begin(batch);
      graph_barrier_.wait();
      partition.end(halo_copier_, barrier);
    } else {
      partition.queue(batch, halo_copier_, barrier);
    }
    if (batch.ends_run) {
      partition.stream().synchronize();
      times_[index].end = gpu::now();
    }
    if (may_skip) skip_barrier_.wait();
    for (FrameStream* stream : frames_) {
      const double stalled = stream->send(index, setup_.model().clock.stamp(batch.last));
      if (!batch.ends_run) times_[index].stall += stalled;
    }
  }
}

void Loop::plan_batch() {
  const BatchPolicy& batching = setup_.input().batching;
  const std::int64_t first = planner_.batch().last + 1;
  // Read every batch that could end the run within the next one. The devices still have two batches or more
  // queued. Where halos go to another rank through the host, they have only one pass, because a host thread
  // waits for each halo.
  while (unread_.size() == batches_in_flight ||
         (!unread_.empty() && unread_.front().first + batching.lag < first + batching.batch)) {
    wait_and_take_oldest_batch();
  }
  const auto [stops, saves] = decide();
  std::int64_t end = stops ? first : setup_.model().clock.steps;
  if (!monitor_.stop_reasons().empty())
    end = std::min(end, monitor_.stop_reasons().front().step + batching.lag);
  planner_.advance(end);

  const Batch& batch = planner_.batch();
  // The first batch makes CUDA load the copy kernel. Loading it later would wait for a frame's copy to end.
  const bool is_copy_engine_busy =
      batch.number == 0 || std::ranges::any_of(streams_, &FrameStream::may_hold_copy_engine);
  halo_copier_ = is_copy_engine_busy ? gpu::Copier::kernel : gpu::Copier::engine;
  frames_.clear();
  // The earlier run has written the frames of a resumed run's first step. Redo them only if it ends there.
  const bool has_frames = batch.number > 0 || batch.ends_run || !setup_.restart.is_resumed();
  for (FrameStream& stream : streams_) {
    if (has_frames && &stream != checkpoints_ && stream.schedule().due(batch.last, batch.ends_run))
      frames_.push_back(&stream);
  }
  if (is_checkpoint_due(batch, saves)) {
    while (uncommitted_step_ >= 0) wait_and_take_oldest_batch();
    planner_.add_checkpoint();
    uncommitted_step_ = batch.last;
    saved_at_ = gpu::now();
    frames_.push_back(checkpoints_);
  }
  replays_ = graphs_.takes(batch, halo_copier_);
  unread_.push_back(batch);
}

Loop::Decisions Loop::decide() const {
  const std::optional<double>& interval = setup_.input().checkpoints.every_seconds;
  const bool stops = stop_ || deadline_.is_near(monitor_.metadata().step - setup_.restart.metadata.step);
  const bool saves = interval && gpu::now() - saved_at_ >= *interval && checkpoints_->has_room();
  // Any one rank can stop the run or postpone a checkpoint.
  std::array<io::Communicator::Word, 2> votes{stops ? 1U : 0U, saves ? 0U : 1U};
  setup_.context.comm->all_reduce(votes, io::Communicator::ReduceOp::max);
  return {votes[0] != 0, votes[1] == 0};
}

/// The final checkpoint is not covered here: `Simulation::run` writes it after the loop.
bool Loop::is_checkpoint_due(const Batch& batch, bool by_the_clock) const {
  if (checkpoints_ == nullptr || batch.number == 0 || batch.ends_run || monitor_.is_invalid()) return false;
  return by_the_clock || checkpoints_->schedule().due(batch.last, false);
}

void Loop::wait_and_take_oldest_batch() {
  for (const Partition& partition : partitions_) partition.wait_for(unread_.front());
  take_oldest_batch();
}

void Loop::take_oldest_batch() {
  std::vector<io::Row> rows = monitor_.read(unread_.front());
  unread_.pop_front();
  if (!rows.empty()) {
    last_row_ = rows.back();
    rows_->submit([&sink = sink_, rows = std::move(rows)] {
      for (const io::Row& row : rows) sink.write(row);
      sink.flush();
    });
  }
  if (monitor_.metadata().step != uncommitted_step_) return;
  uncommitted_step_ = -1;
  if (!monitor_.is_invalid() && !threads_.failure()) commit_checkpoint();
}

void Loop::commit_checkpoint() {
  const auto earlier = std::make_shared<std::vector<std::future<void>>>();
  earlier->push_back(rows_->submit([] {}));
  for (FrameStream& stream : streams_) earlier->push_back(stream.then([] {}));
  checkpoints_->then([this, earlier, metadata = monitor_.metadata()] {
    for (const std::future<void>& marker : *earlier) marker.wait();
    if (!threads_.failure()) sink_.commit_checkpoint(to_text(metadata));
  });
}

void Loop::drop_frames_with_no_room() {
  const auto is_dropped = [&](const FrameStream* stream) {
    return stream != checkpoints_ && setup_.context.comm->any(!stream->has_room());
  };
  if (std::ranges::none_of(frames_, is_dropped)) return;
  // A ring may look full only because the host threads are ahead of their devices. So wait for all batches
  // but the last, which keeps the devices busy, and then look again.
  while (unread_.size() > 1) wait_and_take_oldest_batch();
  frames_skipped_ += static_cast<std::int64_t>(std::erase_if(frames_, is_dropped));
}

Outcome Loop::finish() {
  const bool failed = threads_.failure() != nullptr;
  std::int64_t reached = planner_.batch().last;
  for (const Partition& partition : partitions_)
    reached = std::min(reached, partition.diagnostics().completed_step());
  try {
    while (!unread_.empty() && unread_.front().last <= reached) take_oldest_batch();
  } catch (...) {
    threads_.fail(std::current_exception());
  }
  Outcome outcome;
  outcome.reached = setup_.model().clock.stamp(std::max(reached, setup_.restart.metadata.step));
  outcome.last_row = last_row_;
  outcome.started = started_;
  outcome.stepping_seconds = (failed ? gpu::now() : std::ranges::max(times_, {}, &Times::end).end) - started_;
  outcome.stall_seconds = std::ranges::max(times_, {}, &Times::stall).stall;
  outcome.frames_skipped = frames_skipped_;
  outcome.means = monitor_.metadata().means;
  conclude(outcome);
  close();
  return outcome;
}

void Loop::conclude(Outcome& outcome) const {
  if (!monitor_.stop_reasons().empty()) {
    for (const StopReason& reason : monitor_.stop_reasons()) {
      if (outcome.message.empty()) outcome.status = reason.status;  // Only a steady state has no message.
      outcome.message +=
          (outcome.message.empty() || reason.message.empty() ? "" : "; then ") + reason.message;
    }
  } else if (outcome.reached.step < setup_.model().clock.steps) {
    outcome.status = Status::interrupted;
  } else if (setup_.input().steady) {
    outcome.status = Status::unconverged;
    outcome.warnings.push_back("the run reached its end before it was steady: " +
                               why_unsteady(monitor_.residual(), *setup_.input().steady));
  } else if (setup_.model().stop_rule) {
    outcome.status = Status::unconverged;
    outcome.warnings.emplace_back("the run reached its end before the model's rule for stopping was met");
  }
  if (outcome.status == Status::steady && setup_.input().steady)
    warn_of_later_change(setup_.model(), outcome.reached.step, outcome.warnings);
  if (const std::optional<Average>& average = setup_.input().average;
      average && monitor_.metadata().sampling.samples == 0 && outcome.status != Status::interrupted &&
      !monitor_.is_invalid())
    warn_of_empty_average(*average, setup_.model().clock, outcome.reached.step, outcome.warnings);
  if (outcome.status != Status::diverged)
    std::ranges::copy(monitor_.warnings(), std::back_inserter(outcome.warnings));
  if (frames_skipped_ > 0) {
    outcome.warnings.push_back(
        fmt::format("{} frames were skipped because the disk fell behind; io.when_full = \"wait\" keeps all",
                    frames_skipped_));
  }
}

}  // namespace slipstream::engine
