#include "sim/engine/partition.hpp"

#include "gpu/peer.hpp"

namespace slipstream::engine {
namespace {

std::size_t cue_bytes(const Case& setup) {
  return setup.traits().cue_bytes * (setup.batching.batch + 1);
}

}  // namespace

Partition::Partition(const Case& setup, gpu::Device& device, const Box& slab, bool alone,
                     const ProgressCallback& on_progress)
    : setup_(&setup),
      slab_(slab),
      alone_(alone),
      main_(device),
      edges_(device, gpu::Priority::high),
      main_timeline_(main_, setup.traced),
      edge_timeline_(edges_, setup.traced && !alone),
      arrays_(setup, main_, slab),
      cues_(device, gpu::Memory::device, cue_bytes(setup)),
      cue_ring_(device, gpu::Memory::pinned, cue_bytes(setup) * batches_in_flight),
      solver_(setup.model->make_solver(device, slab)),
      diagnostics_(setup, main_),
      halos_(setup, device, arrays_, slab),
      ready_(device),
      edges_done_(device) {
  for (int index = 0; index < batches_in_flight; ++index) batch_done_.emplace_back(device);
  initialise(on_progress);
}

void Partition::initialise(const ProgressCallback& on_progress) {
  main_.synchronize();  // Nothing is in flight if the solver refuses the case, and the buffers are freed.
  if (setup_->restart.is_resumed()) return;
  constexpr std::int64_t cells_a_part = std::int64_t{1} << 22;
  const auto parts =
      static_cast<int>(std::min<std::int64_t>(gpu::ceil_div(slab_.cells(), cells_a_part), slab_.extent(2)));
  const gpu::Buffer scratch(device(), gpu::Memory::pinned,
                            slab_.split(2, 0, parts).cells() * setup_->traits().initial_bytes);
  for (int index = 0; index < parts; ++index) {
    const Box planes = slab_.split(2, index, parts);
    solver_->initialise(main_, planes, state(0), scratch.span());
    main_.synchronize();
    if (on_progress)
      on_progress(static_cast<double>(planes.high[2]) / setup_->slab_of(setup_->comm->rank()).high[2]);
  }
  arrays_.fill_other_copies();
}

State Partition::state(std::int64_t step) const {
  const ModelTraits& traits = setup_->traits();
  const auto in_batch = static_cast<int>(step - batch_.first);
  State result = arrays_.state(step);
  if (alone_ && traits.periodic[setup_->layout.axes[2]]) result.period = slab_.extent(2);
  result.cue = cues_.span().part((in_batch + 1) * traits.cue_bytes, traits.cue_bytes);
  result.bounds = diagnostics_.bounds(in_batch);
  return result;
}

void Partition::queue(const Batch& batch, gpu::Copier to_host, const std::function<void()>& meet) {
  batch_ = batch;
  if (setup_->traits().cue_bytes > 0) send_cues();
  const int stages = batch.number == 0 ? halos_.stages() : static_cast<int>(setup_->traits().stages.size());
  const auto queue_steps = [&] {
    int measurements = 0;
    for (std::int64_t now = batch.first; now <= batch.last; ++now) {
      for (int stage = 0; stage < stages; ++stage) run_stage(now, stage, to_host, meet);
      if (!batch.is_measured(now)) continue;
      main_timeline_.entry("monitor", now, [&] {
        solver_->partial(main_, state(now), diagnostics_.begin_measurement(main_, measurements++));
      });
    }
  };
  (alone_ && setup_->batching.graphs && batch.number > 0 && batch.first > 1) ? replay(queue_steps)
                                                                             : queue_steps();
  if (batch.compares) {
    main_timeline_.entry("residual", batch.last, [&] {
      solver_->compare(main_, state(batch.last), arrays_.reference(), !batch.has_extra_row,
                       diagnostics_.changes(slab_));
    });
  }
  if (batch.averages) {
    main_timeline_.entry("average", batch.last, [&] {
      for (const Averaged& averaged : setup_->average->fields)
        solver_->pack(main_, state(batch.last), averaged.field, arrays_.accumulator(averaged, batch.samples));
    });
  }
  diagnostics_.send(main_, batch);
  main_.record(batch_done_[batch.slot()], batch.number);
}

void Partition::pack(const Output& output, std::size_t field, const Box& points, gpu::Span target) {
  const Source& source = output.sources[field];
  if (source.kind == Source::array)
    return arrays_.transfer(Arrays::save, output.series.fields[field], batch_.last,
                            output.selection.cells_of(points), target);
  const PackTarget destination =
      output.store(field, points, setup_->layout.axes, target.on<std::byte>(device()));
  source.kind == Source::model ? solver_->pack(main_, state(batch_.last), source.number, destination)
                               : arrays_.pack(source, batch_.samples, destination);
}

void Partition::send_cues() {
  const std::size_t bytes = setup_->traits().cue_bytes;
  const gpu::Span slot =
      cue_ring_.span().part(batch_.slot() * cues_.span().size(), (batch_.steps() + 1) * bytes);
  for (int index = 0; index <= batch_.steps(); ++index) {
    solver_->write_cue(std::max<std::int64_t>(batch_.first - 1 + index, 0), slot.part(index * bytes, bytes));
  }
  main_.copy(cues_.span().part(0, slot.size()), slot, gpu::Copier::kernel);
}

void Partition::run_stage(std::int64_t step, int stage, gpu::Copier to_host,
                          const std::function<void()>& meet) {
  const auto advance = [&](gpu::Stream& stream, int first, int end) {
    if (batch_.number == 0 || first == end) return;
    State out = state(step);
    out.stage = stage;
    if (&stream == &main_) out.progress = diagnostics_.posted_progress();
    solver_->step(stream, slab_.with_range(2, first, end), state(step - 1), out);
  };
  const Box& interior = halos_.interior();
  const auto advance_interior = [&] {
    main_timeline_.entry("step", step, [&] { advance(main_, interior.low[2], interior.high[2]); });
  };
  if (halos_.empty()) return advance_interior();

  // A neighbour takes our halo as leave to overwrite our older ghost planes, so all that reads them must be
  // done.
  main_.record(ready_, step);
  edges_.wait(ready_, step);
  edge_timeline_.entry("edges", step, [&] {
    advance(edges_, slab_.low[2], interior.low[2]);
    advance(edges_, interior.high[2], slab_.high[2]);
  });
  edge_timeline_.entry("send halos", step, [&] { halos_.send(edges_, step, stage, to_host); });
  if (setup_->halo_trial.overlaps) advance_interior();
  meet();
  edge_timeline_.entry("receive halos", step, [&] { halos_.receive(edges_, step, stage); });
  edges_.record(edges_done_, step);
  main_.wait(edges_done_, step);
  if (!setup_->halo_trial.overlaps) advance_interior();
}

void Partition::replay(const std::function<void()>& queue_steps) {
  constexpr std::size_t max_patterns = 1024;
  const std::set<std::int64_t>& turns = setup_->traits().graph_break_steps;
  const auto turn = turns.lower_bound(batch_.first);
  const std::tuple pattern{batch_.first % 2 == 0, batch_.steps(), batch_.measured,
                           std::distance(turns.begin(), turn)};
  main_timeline_.entry("steps", batch_.first, [&] {
    if (turn != turns.end() && *turn <= batch_.last) return queue_steps();
    const auto known = graphs_.find(pattern);
    if (known == graphs_.end()) {
      if (graphs_.size() < max_patterns) graphs_[pattern];
      return queue_steps();
    }
    if (!known->second) known->second = main_.capture(queue_steps);
    main_.replay(*known->second);
  });
}

void Partition::drain() noexcept {
  edges_.drain();
  main_.drain();
}

LinkReport make_partitions(const Case& setup, const gpu::Devices& devices, Partitions& partitions,
                           const ProgressCallback& on_progress) {
  const auto count = static_cast<int>(devices.size());
  const io::Communicator& comm = *setup.comm;
  const bool ends_are_far = comm.size() > 1 || setup.halo_trial.carry;
  const bool alone = count == 1 && setup.traits().replayable && !setup.halos_through_host && !ends_are_far;
  for (int index = 0; index < count; ++index) {
    partitions.emplace_back(setup, *devices[index], setup.slab(index, count), alone, on_progress);
  }
  LinkReport report;
  if (alone) return report;
  const auto link = [&](Partition& from, HaloExchange::Side side, Partition& to) {
    const gpu::PeerCopies copies = setup.halos_through_host
                                       ? gpu::PeerCopies::unavailable
                                       : gpu::test_peer_copies(from.device(), to.device());
    if (copies == gpu::PeerCopies::corrupt) {
      report.warnings.push_back(
          "direct copies from " + from.device().label() + " to " + to.device().label() +
          " deliver wrong data, so those halos go through the host; run `slipstream doctor`");
    }
    report.through_host += copies == gpu::PeerCopies::work ? 0 : 1;
    from.halos().link(side, to.halos(), copies != gpu::PeerCopies::work);
  };
  const bool periodic = setup.traits().periodic[setup.layout.axes[2]];
  if (ends_are_far && (periodic || !comm.is_root())) partitions.front().halos().link_far(HaloExchange::low);
  if (ends_are_far && (periodic || comm.rank() + 1 < comm.size()))
    partitions.back().halos().link_far(HaloExchange::high);
  const int halos = periodic && !ends_are_far ? count : count - 1;
  for (int seam = 0; seam < halos; ++seam) {
    Partition& below = partitions[seam];
    Partition& above = partitions[(seam + 1) % count];
    link(below, HaloExchange::high, above);
    link(above, HaloExchange::low, below);
  }
  return report;
}

}  // namespace slipstream::engine
