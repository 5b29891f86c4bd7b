#include "sim/library/solver.hpp"

#include "gpu/cuda/device.hpp"
#include "gpu/tables.hpp"

namespace slipstream {

struct detail::LaunchAccess {
  static double* cue(Launch& launch) { return launch.cue_; }
  static Progress& progress(Launch& launch) { return launch.progress_; }
};

namespace library {
namespace {

using detail::Declaration;
using engine::State;

Box to_public(const gpu::Box& box) {
  return {{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

class UserSolver final : public engine::Solver {
 public:
  UserSolver(const Declaration& declaration, std::vector<ProbeCell> probe_cells, gpu::Device& device,
             const gpu::Box& slab)
      : model_(declaration),
        changing_(declaration.changing()),
        places_(declaration, probe_cells.size()),
        slab_(slab),
        device_(device),
        tables_(device),
        scratch_(device, gpu::Memory::device, scratch_bytes(declaration, slab)) {
    std::erase_if(probe_cells, [&](const ProbeCell& probe) { return !slab.contains(probe.cell); });
    probe_cells_ = tables_.upload(probe_cells);
    probe_count_ = static_cast<int>(probe_cells.size());
    for (const Declaration::Variable& variable : declaration.variables)
      names_.push_back(variable.name.c_str());
    for (const config::Expression& signal : declaration.signals) signals_.emplace_back(signal, 0);
    for (int stage = 0; stage < std::ssize(model_.stages); ++stage) {
      if (std::ranges::count(model_.stages[stage].writes, changing_[0]) != 0) guarded_stage_ = stage;
    }
  }

  void initialise(gpu::Stream& stream, const gpu::Box& planes, const State& state,
                  gpu::Span scratch) override {
    for (std::size_t array = 0; array < model_.variables.size(); ++array) {
      const Declaration::Variable& variable = model_.variables[array];
      const gpu::Span own = scratch.part(0, planes.cells() * variable.bytes());
      const Values first{own.on_host<std::byte>(), variable.element, planes.low[2], state.strides};
      model_.evaluate(variable, model_.layout.to_grid(planes), [&](const gpu::Index& cell, double value) {
        first.set(model_.layout.to_storage(cell), value);
      });
      const std::size_t before = (planes.low[2] - state.first_plane) * state.strides.plane * variable.bytes();
      stream.copy(state.arrays[array].part(before, own.size()), own);
      stream.synchronize();
    }
  }

  void write_cue(std::int64_t step, gpu::Span cue) override { fill_cue(step, cue.on_host<double>()); }

  void step(gpu::Stream& stream, const gpu::Box& planes, const State& in, const State& out) override {
    const Declaration::Stage& stage = model_.stages[out.stage];
    detail::Slab slab = slab_of(in, planes);
    for (int earlier = 0; earlier < out.stage; ++earlier) {
      for (const int array : model_.stages[earlier].writes)
        slab.in[array] = out.arrays[array].on<void>(device_);
    }
    for (const int array : stage.writes) slab.out[array] = out.arrays[array].on<void>(device_);
    stage.cells.on_cpu ? visit(stream, stage.cells, slab) : launch(stream, stage, slab, out);

    for (const int array : stage.writes) slab.in[array] = slab.out[array];
    slab.x.reach = slab.y.reach = slab.z.reach = 0;
    for (std::size_t rule = 0; rule < model_.rules.size(); ++rule) {
      slab.amended = out.bounds.amended + rule;
      if (model_.rules[rule].stage == out.stage) visit(stream, model_.rules[rule].kernel, slab);
    }
    if (out.stage == guarded_stage_ && out.bounds.guards > std::ssize(model_.rules))
      gpu::launch(stream, planes, ApplyGuards{values(out, changing_[0]), out.bounds});
  }

  void pack(gpu::Stream& stream, const State& state, int number,
            const engine::PackTarget& destination) override {
    const Declaration::Field& field = model_.fields[number];
    ReadComponents reader;
    for (std::size_t component = 0; component < field.arrays.size(); ++component)
      reader.components[component] = values(state, field.arrays[component]);
    if (!field.arrays.empty()) return pack_field(stream, reader, destination);
    std::visit(
        [&]<class Target>(const Target& target) {
          evaluate(stream, field.kernel, state, target.cells(),
                   [&](const gpu::Box& cells, const Values& results) {
                     gpu::launch(stream, target.points_in(cells),
                                 engine::PackField<ReadComponents, Target>{{{results, {}, {}}}, target});
                   });
        },
        destination);
  }

  void partial(gpu::Stream& stream, const State& state, gpu::Span target) override {
    std::size_t number = 0;
    for (const int array : changing_) {
      gpu::launch(stream, {{}, {probe_count_, 1, 1}},
                  ReadProbeCells{values(state, array), probe_cells_,
                                 target.from(places_.probed(number)).on<double>(device_)});
      gpu::reduce_planes(stream, slab_, Measure{values(state, array), state.bounds},
                         target.from(places_.spread(number++, slab_.low[2])));
    }
    for (const Declaration::Column& column : model_.columns) {
      evaluate(stream, column.kernel, state, slab_, [&](const gpu::Box& planes, const Values& results) {
        gpu::reduce_planes(stream, planes, Measure{results},
                           target.from(places_.spread(number, planes.low[2])));
      });
      ++number;
    }
  }

  void compare(gpu::Stream& stream, const State& state, const State& reference, bool renews,
               gpu::Span target) override {
    const Values watched = values(state, changing_[0]);
    const Values kept{reference.memory.on<void>(device_), watched.element, reference.first_plane,
                      reference.strides};
    gpu::reduce_planes(stream, slab_, Compare{watched, kept, renews}, target);
  }

 private:
  void fill_cue(std::int64_t step, double* cue) {
    cue[detail::step] = static_cast<double>(step);
    cue[detail::time] = static_cast<double>(step) * model_.clock->time_step;
    for (std::size_t signal = 0; signal < signals_.size(); ++signal)
      cue[detail::first_signal + signal] = signals_[signal].at_time(cue[detail::time]);
  }

  Values values(const State& state, int array) const {
    return {state.arrays[array].on<void>(device_), model_.variables[array].element, state.first_plane,
            state.strides};
  }

  /// It reads the state, and writes nothing yet. The cells are on the storage axes.
  detail::Slab slab_of(const State& state, const gpu::Box& cells) const {
    const engine::Grid& grid = model_.grid;
    const auto axis = [&](int number) -> detail::Axis {
      if (number >= grid.dimensions) return {};
      const bool has_ghosts = number == grid.dimensions - 1 && state.period == 0;
      const bool is_periodic = model_.periodic[number];
      return {grid.cells[number], model_.halo, is_periodic && !has_ghosts ? grid.cells[number] : 0,
              !is_periodic, grid.centre({})[number]};
    };
    detail::Slab slab{.box = to_public(model_.layout.to_grid(cells)),
                      .x = axis(0),
                      .y = axis(1),
                      .z = axis(2),
                      .spacing = grid.spacing,
                      .plane = grid.dimensions == 3 ? static_cast<int>(state.strides.plane) : 0,
                      .first = state.first_plane * state.strides.plane,
                      .names = names_.data(),
                      .cue = state.cue.on<double>(device_)};
    for (std::size_t array = 0; array < state.arrays.size(); ++array)
      slab.in[array] = state.arrays[array].on<void>(device_);
    return slab;
  }

  void visit(gpu::Stream& stream, const detail::CellKernel& kernel, const detail::Slab& slab) const {
    if (device_.is_gpu()) return kernel.on_gpu(slab, gpu::cuda::activate(stream));
    gpu::cpu::enqueue(stream, [&kernel, slab] {
      const auto& [low, high] = slab.box;
      gpu::cpu::for_each_share({{low.x, low.y, low.z}, {high.x, high.y, high.z}}, [&](const gpu::Box& share) {
        detail::Slab own = slab;
        own.box = to_public(share);
        kernel.on_cpu(own);
      });
    });
  }

  void launch(gpu::Stream& stream, const Declaration::Stage& stage, const detail::Slab& slab,
              const State& out) {
    Launch work(slab, device_.is_gpu() ? gpu::cuda::activate(stream) : nullptr);
    fill_cue(out.step - 1, detail::LaunchAccess::cue(work));
    const double span = 1.0 / static_cast<double>(model_.stages.size());
    detail::LaunchAccess::progress(work) = {reinterpret_cast<double*>(out.progress),
                                            static_cast<double>(out.step - 1) + out.stage * span, span};
    device_.is_gpu() ? stage.on_gpu(work) : gpu::cpu::enqueue(stream, [&stage, work] { stage.on_cpu(work); });
  }

  /// Has a functor's results put into the scratch, as many planes at a time as it holds, and calls `use` for
  /// each lot.
  template <class Use>
  void evaluate(gpu::Stream& stream, const detail::CellKernel& kernel, const State& state,
                const gpu::Box& wanted, const Use& use) const {
    const gpu::Box cells = wanted.intersection(slab_);
    const auto planes = static_cast<int>(scratch_.span().size() / sizeof(double) / state.strides.plane);
    for (int first = cells.low[2]; first < cells.high[2]; first += planes) {
      const gpu::Box lot = cells.with_range(2, first, std::min(first + planes, cells.high[2]));
      detail::Slab slab = slab_of(state, lot);
      slab.results = scratch_.span().on<double>(device_);
      slab.first_result = (first - state.first_plane) * state.strides.plane;
      visit(stream, kernel, slab);
      use(lot, Values{slab.results, Element::float64, first, state.strides});
    }
  }

  const Declaration& model_;
  std::vector<int> changing_;  ///< Guards and the residual watch the first.
  TallyPlaces places_;
  gpu::Box slab_;
  gpu::Device& device_;
  gpu::Tables tables_;
  gpu::Buffer scratch_;
  std::vector<const char*> names_;
  std::vector<config::Evaluator> signals_;
  const ProbeCell* probe_cells_ = nullptr;
  int probe_count_ = 0;
  int guarded_stage_ = 0;  ///< The last that writes the watched array.
};

}  // namespace

std::size_t scratch_bytes(const Declaration& declaration, const gpu::Box& slab) {
  constexpr std::size_t max_bytes = 256 << 20;
  const auto has_functor = [](const Declaration::Field& field) { return field.arrays.empty(); };
  if (declaration.columns.empty() && std::ranges::none_of(declaration.fields, has_functor)) return 0;
  const std::size_t plane = sizeof(double) * slab.extent(0) * slab.extent(1);
  return plane * std::min<std::size_t>(std::max<std::size_t>(max_bytes / plane, 1), slab.extent(2));
}

std::unique_ptr<engine::Solver> make_solver(const Declaration& declaration,
                                            std::vector<ProbeCell> probe_cells, gpu::Device& device,
                                            const gpu::Box& slab) {
  return std::make_unique<UserSolver>(declaration, std::move(probe_cells), device, slab);
}

}  // namespace library
}  // namespace slipstream
