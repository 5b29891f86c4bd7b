#include "sim/engine/partition.hpp"

#include "gpu/peer.hpp"

namespace slipstream::engine {
namespace {

std::deque<BlockStorage> allocate_blocks(const Case& input, gpu::Stream& stream,
                                         const std::vector<Block>& blocks) {
  std::deque<BlockStorage> storage;
  for (const Block& block : blocks) storage.emplace_back(input, stream, block);
  return storage;
}

}  // namespace

Partition::Partition(const RunSetup& setup, gpu::Device& device, const std::vector<Block>& blocks, bool alone,
                     const ProgressCallback& on_progress)
    : input_(setup.input()),
      model_(setup.model()),
      stages_(model_.stages()),
      alone_(alone),
      main_(device),
      edges_(device, gpu::Priority::high),
      main_timeline_(main_, setup.context.traced),
      edge_timeline_(edges_, setup.context.traced && !alone),
      blocks_(allocate_blocks(input_, main_, blocks)),
      arrays_(input_, main_, blocks_.front()),
      parameters_(input_, device),
      diagnostics_(input_, main_),
      halos_(setup, device, blocks_.front()),
      ready_(device),
      edges_done_(device) {
  for (int index = 0; index < batches_in_flight; ++index) batch_done_.emplace_back(device);
  main_.synchronize();  // Nothing may be in flight if a module refuses the case and the buffers are freed.
  if (setup.restart.is_resumed()) return;
  const int last_plane = setup.slab_of(setup.context.comm->rank()).high[2];
  for (const BlockStorage& storage : blocks_) {
    initialise(storage, [&](double planes) {
      if (on_progress && storage.block().level == 0) on_progress(planes / last_plane);
    });
  }
}

void Partition::initialise(const BlockStorage& storage, const ProgressCallback& on_progress) {
  constexpr std::int64_t cells_a_part = std::int64_t{1} << 22;
  const Box& cells = storage.block().cells;
  const auto parts =
      static_cast<int>(std::min<std::int64_t>(gpu::ceil_div(cells.cells(), cells_a_part), cells.extent(2)));
  for (const Initialiser& initialiser : model_.initialisers) {
    const gpu::Buffer scratch(device(), gpu::Memory::pinned,
                              cells.split(2, 0, parts).cells() * initialiser.scratch_bytes);
    for (int index = 0; index < parts; ++index) {
      const Box planes = cells.split(2, index, parts);
      initialiser.queue(storage.state(main_, 0), planes, scratch.span());
      main_.synchronize();
      on_progress(planes.high[2]);
    }
  }
  for (FieldId field = 0; field < std::ssize(model_.fields); ++field) {
    if (model_.fields[field].buffering == Buffering::leapfrog)
      main_.copy(storage.array(field, 1).memory, storage.array(field, 0).memory);
  }
  main_.synchronize();
}

State Partition::complete(State state) const {
  const int level = state.block->level;
  parameters_.attach(state, state.step >> level);
  if (level == 0) state.bounds = diagnostics_.bounds(static_cast<int>(state.step - batch_.first));
  return state;
}

void Partition::queue(const Batch& batch, gpu::Copier to_host, const std::function<void()>& barrier) {
  batch_ = batch;
  parameters_.send(main_, batch);
  const int stages = batch.number == 0 ? halos_.stages() : static_cast<int>(stages_.size());
  const auto queue_steps = [&] {
    int measurements = 0;
    for (std::int64_t step = batch.first; step <= batch.last; ++step) {
      for (int stage = 0; stage < stages; ++stage) run_stage(step, stage, to_host, barrier);
      if (batch.number > 0) subcycle(1, step);
      if (!batch.is_measured(step)) continue;
      main_timeline_.entry("monitor", step, [&] {
        model_.measure(slab_state(step), diagnostics_.begin_measurement(main_, measurements++));
      });
    }
  };
  (alone_ && input_.batching.graphs && batch.number > 0 && batch.first > 1) ? replay(queue_steps)
                                                                            : queue_steps();
  if (batch.compares) {
    main_timeline_.entry("residual", batch.last, [&] {
      arrays_.measure_change(slab_state(batch.last), !batch.has_extra_row, diagnostics_.changes(slab()));
    });
  }
  if (batch.averages)
    main_timeline_.entry("average", batch.last,
                         [&] { arrays_.accumulate(slab_state(batch.last), batch.samples); });
  diagnostics_.send(main_, batch);
  main_.record(batch_done_[batch.slot()], batch.number);
}

void Partition::pack(const Output& output, std::size_t field, const Box& points, gpu::Span target) {
  const Source& source = output.sources[field];
  if (source.kind == Source::array)
    return arrays_.transfer(SlabArrays::save, output.series.fields[field], batch_.last,
                            output.selection.cells_of(points), target);
  if (output.series.surface)
    return arrays_.pack_facets(slab_state(batch_.last), source,
                               output.facets.first + points.low[output.facets.axis], target);
  const PackTarget destination =
      output.store(field, points, input_.layout.axes, target.on<std::byte>(device()));
  source.kind == Source::model ? model_.quantities[source.number].pack(slab_state(batch_.last), destination)
                               : arrays_.pack(source, batch_.samples, destination);
}

void Partition::run_operations(const BlockStorage& storage, int stage, gpu::Stream& stream, std::int64_t step,
                               const Box& cells) {
  if (batch_.number == 0 || cells.empty()) return;
  for (const int operation : stages_[stage].operations) {
    model_.operations[operation].queue({complete(storage.input_of(operation, stream, step)),
                                        complete(storage.output_of(operation, stream, step)), cells,
                                        &stream == &main_ ? diagnostics_.posted_progress() : nullptr});
  }
}

void Partition::run_stage(std::int64_t step, int stage, gpu::Copier to_host,
                          const std::function<void()>& barrier) {
  const Box& interior = halos_.interior();
  const auto advance = [&](gpu::Stream& stream, int first, int end) {
    run_operations(blocks_.front(), stage, stream, step, slab().with_range(2, first, end));
  };
  const auto advance_interior = [&] {
    main_timeline_.entry("step", step, [&] { advance(main_, interior.low[2], interior.high[2]); });
  };
  if (halos_.empty()) return advance_interior();

  // Once a neighbour has our halo, it may overwrite our older ghost planes. So the edges wait for all earlier
  // work that reads those planes.
  main_.record(ready_, step);
  edges_.wait(ready_, step);
  edge_timeline_.entry("edges", step, [&] {
    advance(edges_, slab().low[2], interior.low[2]);
    advance(edges_, interior.high[2], slab().high[2]);
  });
  edge_timeline_.entry("send halos", step, [&] { halos_.send(edges_, step, stage, to_host); });
  advance_interior();
  barrier();  // Past the barrier, every host thread has recorded the events that `receive` waits on.
  edge_timeline_.entry("receive halos", step, [&] { halos_.receive(edges_, step, stage); });
  edges_.record(edges_done_, step);
  main_.wait(edges_done_, step);
}

void Partition::subcycle(std::size_t level, std::int64_t coarse_step) {
  if (level >= blocks_.size()) return;
  const BlockStorage& fine = blocks_[level];
  const Box& cells = fine.block().cells;
  const State before = complete(blocks_[level - 1].state(main_, coarse_step - 1));
  const State after = complete(blocks_[level - 1].state(main_, coarse_step));
  const auto transfer = [&](Operation::Kind kind, const Task& task) {
    for (const Operation& operation : model_.operations) {
      if (operation.kind == kind) operation.queue(task);
    }
  };
  for (const int half : {0, 1}) {
    const std::int64_t step = 2 * coarse_step - 1 + half;
    transfer(Operation::interpolation,
             {before, complete(fine.state(main_, step - 1)), cells, nullptr, &after, half / 2.0});
    for (int stage = 0; stage < std::ssize(stages_); ++stage) run_operations(fine, stage, main_, step, cells);
    subcycle(level + 1, step);
  }
  transfer(Operation::restriction, {complete(fine.state(main_, 2 * coarse_step)), after, coarsen(cells)});
}

void Partition::replay(const std::function<void()>& queue_steps) {
  constexpr std::size_t max_patterns = 1024;
  const std::set<std::int64_t>& breaks = model_.graph_break_steps;
  const auto next_break = breaks.lower_bound(batch_.first);
  const std::tuple pattern{batch_.first % 2 == 0, batch_.steps(), batch_.measured,
                           std::distance(breaks.begin(), next_break)};
  main_timeline_.entry("steps", batch_.first, [&] {
    if (next_break != breaks.end() && *next_break <= batch_.last) return queue_steps();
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

LinkReport make_partitions(const RunSetup& setup, const gpu::Devices& devices, Partitions& partitions,
                           const ProgressCallback& on_progress) {
  const Case& input = setup.input();
  const auto count = static_cast<int>(devices.size());
  const io::Communicator& comm = *setup.context.comm;
  const bool periodic = setup.model().periodic[input.layout.axes[2]];
  const bool has_other_ranks = comm.size() > 1 || setup.context.make_transport;
  const bool alone = count == 1 && setup.model().replayable && !input.halos_through_host && !has_other_ranks;
  const auto face = [&](bool is_at_boundary) {
    if (is_at_boundary && !periodic) return FaceKind::physical;
    return alone ? FaceKind::periodic : FaceKind::ghost;
  };
  for (int index = 0; index < count; ++index) {
    const Box slab = setup.slab(index, count);
    partitions.emplace_back(
        setup, *devices[index],
        blocks_of(input, slab, {face(slab.low[2] == 0), face(slab.high[2] == input.layout.size[2])}), alone,
        on_progress);
  }
  LinkReport report;
  if (alone) return report;
  const auto link = [&](Partition& from, HaloExchange::Side side, Partition& to) {
    const gpu::PeerCopies copies = input.halos_through_host
                                       ? gpu::PeerCopies::unavailable
                                       : gpu::test_peer_copies(from.device(), to.device());
    if (copies == gpu::PeerCopies::corrupt) {
      report.warnings.push_back(
          "direct copies from " + from.device().label() + " to " + to.device().label() +
          " deliver wrong data, so those halos go through the host; run `slipstream doctor`");
    }
    report.through_host += copies == gpu::PeerCopies::work ? 0 : 1;
    from.halos().connect(side, to.halos(), copies != gpu::PeerCopies::work);
  };
  if (has_other_ranks && (periodic || !comm.is_root()))
    partitions.front().halos().connect_to_rank(HaloExchange::low);
  if (has_other_ranks && (periodic || comm.rank() + 1 < comm.size()))
    partitions.back().halos().connect_to_rank(HaloExchange::high);
  const int interfaces = periodic && !has_other_ranks ? count : count - 1;
  for (int index = 0; index < interfaces; ++index) {
    Partition& below = partitions[index];
    Partition& above = partitions[(index + 1) % count];
    link(below, HaloExchange::high, above);
    link(above, HaloExchange::low, below);
  }
  return report;
}

}  // namespace slipstream::engine
