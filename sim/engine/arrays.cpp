#include "sim/engine/arrays.hpp"

#include <algorithm>
#include <functional>

#include "sim/engine/kernels.hpp"

namespace slipstream::engine {
namespace {

std::string name_before(const StateArray& array) {
  return "before_" + array.name;
}

/// The arrays that the engine adds to the state. They have no ghost planes, and no padding.
io::Series engine_arrays(const Case& setup, io::Series series = {}) {
  const ModelTraits& traits = setup.traits();
  for (const Averaged& averaged : setup.average.value_or(Average{}).fields) {
    const io::Field& field = traits.fields[averaged.field];
    series.fields.push_back({"mean_" + field.name, field.components, field.units, true});
    if (averaged.has_rms) series.fields.push_back({"squares_" + field.name, field.components, "", true});
  }
  if (setup.steady)
    series.fields.push_back({"reference", traits.watched_components, "",
                             traits.arrays[traits.watched_array].value_bytes == sizeof(double)});
  return series;
}

std::size_t copy_bytes(const Case& setup, const StateArray& array, const Box& slab) {
  return plane_bytes(setup, array, slab.extent(2) + 2 * setup.traits().halo);
}

}  // namespace

Output checkpoint_output(const Case& setup) {
  Output output = output_of("checkpoints", setup.grid, {setup.grid.box()});
  output.series = engine_arrays(setup, output.series);
  output.series.format = io::Format::checkpoint;
  std::vector<io::Field>& fields = output.series.fields;
  for (const StateArray& array : setup.traits().arrays) {
    const bool is_double = array.value_bytes == sizeof(double);
    fields.push_back({array.name, array.components, "", is_double});
    if (array.kind == StateArray::leapfrog)
      fields.push_back({name_before(array), array.components, "", is_double});
  }
  // Doubles come first, so that all are aligned in a slot.
  std::stable_partition(fields.begin(), fields.end(), std::mem_fn(&io::Field::is_double));
  for (int number = 0; number < std::ssize(fields); ++number)
    output.sources.push_back({Source::array, number});
  return output;
}

bool is_average(const std::string& name) {
  return name.starts_with("mean_") || name.starts_with("squares_");
}

std::size_t array_bytes(const Case& setup, const Box& slab) {
  std::size_t bytes = slab.cells() * engine_arrays(setup).point_bytes();
  for (const StateArray& array : setup.traits().arrays)
    bytes += array.copies() * copy_bytes(setup, array, slab);
  return bytes;
}

std::size_t plane_bytes(const Case& setup, const StateArray& array, int planes) {
  return setup.layout.strides(array.components).plane * array.value_bytes * planes;
}

Arrays::Arrays(const Case& setup, gpu::Stream& stream, const Box& slab)
    : setup_(&setup), stream_(&stream), slab_(slab) {
  const auto allocate = [&](std::size_t bytes) {
    return buffers_.emplace_back(stream.device(), gpu::Memory::device, bytes).span();
  };
  for (const StateArray& array : setup.traits().arrays) {
    states_[0].push_back(allocate(copy_bytes(setup, array, slab)));
    states_[1].push_back(array.copies() == 2 ? allocate(states_[0].back().size()) : states_[0].back());
  }
  const io::Series others = engine_arrays(setup);
  for (const io::Field& array : others.fields)
    others_[array.name] = allocate(slab.cells() * array.components * others.bytes_of(array));
  for (const gpu::Buffer& buffer : buffers_) stream.zero(buffer.span());
  stream.synchronize();
}

State Arrays::state(std::int64_t step, int array) const {
  const ModelTraits& traits = setup_->traits();
  return {.memory = states_[step & 1][array],
          .first_plane = slab_.low[2] - traits.halo,
          .strides = setup_->layout.strides(traits.arrays[array].components),
          .step = step,
          .arrays = states_[step & 1]};
}

void Arrays::fill_other_copies() const {
  for (std::size_t array = 0; array < states_[0].size(); ++array) {
    if (setup_->traits().arrays[array].kind == StateArray::leapfrog)
      stream_->copy(states_[1][array], states_[0][array]);
  }
  stream_->synchronize();
}

State Arrays::find(const std::string& name, int components, std::int64_t step) const {
  const std::vector<StateArray>& arrays = setup_->traits().arrays;
  for (int array = 0; array < std::ssize(arrays); ++array) {
    if (name == arrays[array].name) return state(step, array);
    if (name == name_before(arrays[array])) return state(step - 1, array);
  }
  const int plane = slab_.extent(0) * slab_.extent(1);
  return {.memory = others_.contains(name) ? others_.at(name) : gpu::Span(),
          .first_plane = slab_.low[2],
          .strides = {slab_.extent(0), plane, std::int64_t{plane} * components}};
}

gpu::View<double> Arrays::view(const std::string& lead, int field) const {
  const io::Field& read = setup_->traits().fields[field];
  return find(lead + read.name, read.components).view<double>(*stream_);
}

State Arrays::reference() const {
  return find("reference", setup_->traits().watched_components);
}

Accumulate Arrays::accumulator(const Averaged& averaged, std::int64_t samples) const {
  return {slab_, setup_->traits().fields[averaged.field].components, 1 / static_cast<double>(samples),
          view("mean_", averaged.field), view("squares_", averaged.field)};
}

void Arrays::pack(const Source& source, std::int64_t samples, const PackTarget& destination) const {
  pack_field(*stream_,
             ReadAverage{view("mean_", source.number),
                         source.kind == Source::rms ? view("squares_", source.number) : gpu::View<double>{},
                         setup_->traits().fields[source.number].components,
                         static_cast<double>(std::max<std::int64_t>(samples, 1))},
             destination);
}

void Arrays::transfer(Direction direction, const io::Field& array, std::int64_t step, const Box& block,
                      gpu::Span values) const {
  const Box share = block.intersection(setup_->layout.to_grid(slab_));
  const auto launch = [&]<class Real>(Real /*precision*/) {
    const gpu::View<Real> view = find(array.name, array.components, step).template view<Real>(*stream_);
    gpu::launch(*stream_,
                share.with_range(0, share.low[0] * array.components, share.high[0] * array.components),
                Transfer<Real>{view, setup_->layout.axes, array.components, block,
                               values.on<Real>(stream_->device()), direction == save});
  };
  array.is_double ? launch(double{}) : launch(float{});
}

}  // namespace slipstream::engine
