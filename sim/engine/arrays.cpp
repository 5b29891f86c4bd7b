#include "sim/engine/arrays.hpp"

#include "sim/engine/kernels.hpp"

namespace slipstream::engine {
namespace {

constexpr std::string_view state_name = "state";

}  // namespace

Output checkpoint_output(const Case& setup) {
  const ModelTraits& traits = setup.traits();
  Output output = output_of("checkpoints", setup.grid, {setup.grid.box()});
  io::Series& series = output.series;
  series.format = io::Format::checkpoint;
  series.value_bytes = traits.value_bytes;
  // Doubles come first, so that all are aligned in a slot.
  for (const Averaged& averaged : setup.average.value_or(Average{}).fields) {
    const io::Field& field = traits.fields[averaged.field];
    series.fields.push_back({"mean_" + field.name, field.components, field.units, true});
    if (averaged.has_rms) series.fields.push_back({"squares_" + field.name, field.components, "", true});
  }
  if (setup.steady) series.fields.push_back({"reference", traits.watched_components, ""});
  series.fields.push_back({std::string(state_name), traits.components, ""});
  for (int number = 0; number < std::ssize(series.fields); ++number)
    output.sources.push_back({Source::array, number});
  return output;
}

std::size_t array_bytes(const Case& setup, const Box& slab) {
  const ModelTraits& traits = setup.traits();
  return slab.cells() *
         (setup.checkpoints.output.series.point_bytes() - traits.components * traits.value_bytes);
}

Arrays::Arrays(const Case& setup, gpu::Stream& stream, const Box& slab)
    : setup_(&setup), stream_(&stream), slab_(slab) {
  const io::Series& series = setup.checkpoints.output.series;
  for (const io::Field& array : series.fields) {
    if (array.name == state_name) continue;
    buffers_.try_emplace(array.name, stream.device(), gpu::Memory::device,
                         slab.cells() * array.components * series.bytes_of(array));
  }
  for (const auto& [name, buffer] : buffers_) stream.zero(buffer.span());
  stream.synchronize();
}

gpu::Span Arrays::span(const std::string& name) const {
  const auto found = buffers_.find(name);
  return found == buffers_.end() ? gpu::Span() : found->second.span();
}

gpu::Strides Arrays::strides(int components) const {
  const int plane = slab_.extent(0) * slab_.extent(1);
  return {slab_.extent(0), plane, std::int64_t{plane} * components};
}

gpu::View<double> Arrays::view(const std::string& lead, int field) const {
  const io::Field& read = setup_->traits().fields[field];
  return {span(lead + read.name).on<double>(stream_->device()), slab_.low[2], strides(read.components)};
}

State Arrays::reference() const {
  return {.memory = span("reference"),
          .first_plane = slab_.low[2],
          .strides = strides(setup_->traits().watched_components)};
}

Accumulate Arrays::accumulator(const Averaged& averaged, std::int64_t samples) const {
  return {slab_, setup_->traits().fields[averaged.field].components, 1 / static_cast<double>(samples),
          view("mean_", averaged.field), view("squares_", averaged.field)};
}

void Arrays::pack(const Source& source, std::int64_t samples, const Destination& destination) const {
  deliver(*stream_,
          ReadAverage{view("mean_", source.number),
                      source.kind == Source::rms ? view("squares_", source.number) : gpu::View<double>{},
                      setup_->traits().fields[source.number].components,
                      static_cast<double>(std::max<std::int64_t>(samples, 1))},
          destination);
}

void Arrays::transfer(Direction direction, const io::Field& array, const State& state, const Box& block,
                      gpu::Span values) const {
  const Box share = block.intersection(setup_->layout.to_grid(slab_));
  const auto launch = [&]<class Real>(Real /*precision*/) {
    const gpu::Device& device = stream_->device();
    const gpu::View<Real> view =
        array.name == state_name
            ? state.view<Real>(*stream_)
            : gpu::View<Real>{span(array.name).on<Real>(device), slab_.low[2], strides(array.components)};
    gpu::launch(*stream_,
                share.with_range(0, share.low[0] * array.components, share.high[0] * array.components),
                Transfer<Real>{view, setup_->layout.axes, array.components, block, values.on<Real>(device),
                               direction == save});
  };
  setup_->checkpoints.output.series.bytes_of(array) == sizeof(float) ? launch(float{}) : launch(double{});
}

}  // namespace slipstream::engine
