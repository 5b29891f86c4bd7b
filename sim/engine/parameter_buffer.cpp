#include "sim/engine/parameter_buffer.hpp"

#include "config/error.hpp"

namespace slipstream::engine {

ParameterBuffer::ParameterBuffer(const Case& input, gpu::Device& device)
    : model_(input.model.get()),
      on_device_(device, gpu::Memory::device, model_->parameter_bytes() * (input.batching.batch + 1)),
      on_host_(device, gpu::Memory::pinned, on_device_.span().size() * batches_in_flight) {
  for (const ParameterSource& source : model_->parameters()) {
    std::vector<config::Evaluator>& evaluators = signals_.emplace_back();
    for (const config::Expression& expression : source.signals.expressions)
      evaluators.emplace_back(expression, 0);
  }
}

void ParameterBuffer::send(gpu::Stream& stream, const Batch& batch) {
  const std::size_t bytes = model_->parameter_bytes();
  if (bytes == 0) return;
  first_step_ = batch.first - 1;
  slot_ = on_host_.span().part(batch.slot() * on_device_.span().size(), (batch.steps() + 1) * bytes);
  for (int index = 0; index <= batch.steps(); ++index)
    fill(std::max<std::int64_t>(first_step_ + index, 0), slot_.part(index * bytes, bytes));
  stream.copy(on_device_.span().part(0, slot_.size()), slot_, gpu::Copier::kernel);
}

void ParameterBuffer::attach(State& state, std::int64_t step) const {
  if (slot_.size() == 0) return;
  const std::size_t bytes = model_->parameter_bytes();
  state.device_parameters = on_device_.span().part((step - first_step_) * bytes, bytes);
  state.host_parameters = slot_.part((step - first_step_) * bytes, bytes);
}

void ParameterBuffer::fill(std::int64_t step, gpu::Span target) {
  const Clock& clock = model_->clock;
  for (std::size_t number = 0; number < signals_.size(); ++number) {
    const ParameterSource& source = model_->parameters()[number];
    values_.clear();
    for (config::Evaluator& signal : signals_[number]) {
      for (const double fraction : source.signals.step_fractions) {
        const double time = (static_cast<double>(step) + fraction) * clock.time_step;
        try {
          values_.push_back(signal.at_time(time));
        } catch (const config::InputError&) {
          // The last state's diagnostics look into a step beyond the end, where a signal need not exist.
          if (static_cast<double>(step) + fraction < static_cast<double>(clock.steps)) throw;
          values_.push_back(signal.at_time(clock.stamp(clock.steps).time));
        }
      }
    }
    source.fill(step, values_, target.from(source.offset));
  }
}

}  // namespace slipstream::engine
