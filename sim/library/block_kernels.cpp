#include "sim/library/block_kernels.hpp"

#include "gpu/cuda/device.hpp"

namespace slipstream {

struct detail::LaunchAccess {
  static double* parameters(Launch& launch) { return launch.cue_; }
  static Progress& progress(Launch& launch) { return launch.progress_; }
};

namespace library {
namespace {

using detail::Declaration;
using engine::State;

Box to_public(const gpu::Box& box) {
  return {{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

void visit(gpu::Stream& stream, const detail::CellKernel& kernel, const detail::Slab& slab) {
  if (stream.device().is_gpu()) return kernel.on_gpu(slab, gpu::cuda::activate(stream));
  gpu::cpu::enqueue(stream, [&kernel, slab] {
    const auto& [low, high] = slab.box;
    gpu::cpu::for_each_share({{low.x, low.y, low.z}, {high.x, high.y, high.z}}, [&](const gpu::Box& share) {
      detail::Slab own = slab;
      own.box = to_public(share);
      kernel.on_cpu(own);
    });
  });
}

}  // namespace

FieldValues values_of(const State& state, engine::FieldId field) {
  const engine::FieldArray& array = state.fields[field];
  return {array.memory.on<void>(state.stream->device()), array.element, array.origin[2], array.strides,
          array.period};
}

BlockKernels::BlockKernels(const Declaration& declaration, gpu::Device& device, const gpu::Box& slab)
    : model_(declaration), scratch_(device, gpu::Memory::device, scratch_bytes(declaration, slab)) {
  for (const Declaration::Variable& variable : declaration.variables) names_.push_back(variable.name.c_str());
}

std::size_t BlockKernels::scratch_bytes(const Declaration& declaration, const gpu::Box& slab) {
  constexpr std::size_t max_bytes = 256 << 20;
  const auto has_functor = [](const Declaration::Field& field) { return field.arrays.empty(); };
  if (declaration.columns.empty() && std::ranges::none_of(declaration.fields, has_functor)) return 0;
  const std::size_t plane = sizeof(double) * slab.extent(0) * slab.extent(1);
  return plane * std::min<std::size_t>(std::max<std::size_t>(max_bytes / plane, 1), slab.extent(2));
}

void BlockKernels::initialise(const State& state, const gpu::Box& planes, gpu::Span scratch) const {
  for (std::size_t number = 0; number < model_.variables.size(); ++number) {
    const engine::FieldArray& array = state.fields[number];
    const gpu::Span target = array.planes(planes.low[2], planes.extent(2));
    const FieldValues values{scratch.on_host<std::byte>(), array.element, planes.low[2], array.strides};
    model_.evaluate(
        model_.variables[number], model_.layout.to_grid(planes),
        [&](const gpu::Index& cell, double value) { values.set(model_.layout.to_storage(cell), value); });
    state.stream->copy(target, scratch.part(0, target.size()));
    state.stream->synchronize();
  }
}

void BlockKernels::run_stage(int number, const engine::Task& task) const {
  const Declaration::Stage& stage = model_.stages[number];
  gpu::Stream& stream = task.stream();
  if (stage.cells.on_cpu) return visit(stream, stage.cells, slab_of(stage, task));

  const bool on_gpu = stream.device().is_gpu();
  Launch work(slab_of(stage, task), on_gpu ? gpu::cuda::activate(stream) : nullptr);
  std::copy_n(task.in.host_parameters.on_host<double>(), detail::first_signal + model_.signals.size(),
              detail::LaunchAccess::parameters(work));
  const double span = 1.0 / static_cast<double>(model_.stages.size());
  detail::LaunchAccess::progress(work) = {reinterpret_cast<double*>(task.progress),
                                          static_cast<double>(task.in.step) + number * span, span};
  on_gpu ? stage.on_gpu(work) : gpu::cpu::enqueue(stream, [&stage, work] { stage.on_cpu(work); });
}

void BlockKernels::apply_rule(std::size_t number, const engine::Task& task) const {
  const Declaration::Stage& stage = model_.stages[model_.rules[number].stage];
  detail::Slab slab = slab_of(stage, task);
  for (const int array : stage.writes) slab.in[array] = slab.out[array];
  slab.x.reach = slab.y.reach = slab.z.reach = 0;
  slab.amended = task.out.bounds.amended + number;
  visit(task.stream(), model_.rules[number].kernel, slab);
}

void BlockKernels::evaluate(const detail::CellKernel& kernel, const State& state, const gpu::Box& wanted,
                            const std::function<void(const gpu::Box&, const FieldValues&)>& use) const {
  const gpu::Box cells = wanted.intersection(state.block->cells);
  const engine::FieldArray& array = state.fields[0];
  const auto planes = static_cast<int>(scratch_.span().size() / sizeof(double) / array.strides.plane);
  for (int first = cells.low[2]; first < cells.high[2]; first += planes) {
    const gpu::Box group = cells.with_range(2, first, std::min(first + planes, cells.high[2]));
    detail::Slab slab = slab_of(state, group);
    slab.results = scratch_.span().on<double>(state.stream->device());
    slab.first_result = (first - array.origin[2]) * array.strides.plane;
    visit(*state.stream, kernel, slab);
    use(group, {slab.results, engine::Element::float64, first, array.strides});
  }
}

detail::Slab BlockKernels::slab_of(const State& state, const gpu::Box& cells) const {
  const engine::Grid& grid = model_.grid;
  const engine::FieldArray& first = state.fields[0];
  const auto axis = [&](int number) -> detail::Axis {
    if (number >= grid.dimensions) return {};
    const bool has_ghosts = number == grid.dimensions - 1 && first.period == 0;
    const bool is_periodic = model_.periodic[number];
    return {grid.cells[number], model_.halo, is_periodic && !has_ghosts ? grid.cells[number] : 0,
            !is_periodic, grid.centre({})[number]};
  };
  detail::Slab slab{.box = to_public(model_.layout.to_grid(cells)),
                    .x = axis(0),
                    .y = axis(1),
                    .z = axis(2),
                    .spacing = grid.spacing,
                    .plane = grid.dimensions == 3 ? static_cast<int>(first.strides.plane) : 0,
                    .first = first.origin[2] * first.strides.plane,
                    .names = names_.data(),
                    .cue = state[engine::StepParameters<double>{}]};
  for (int array = 0; array < std::ssize(state.fields); ++array)
    slab.in[array] = values_of(state, array).data;
  return slab;
}

detail::Slab BlockKernels::slab_of(const Declaration::Stage& stage, const engine::Task& task) const {
  detail::Slab slab = slab_of(task.in, task.cells);
  for (const int array : stage.writes) slab.out[array] = values_of(task.out, array).data;
  return slab;
}

}  // namespace library
}  // namespace slipstream
