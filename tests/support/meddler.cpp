#include "tests/support/meddler.hpp"

namespace slipstream::tests {
namespace {

using engine::State;
using gpu::Box;

class MeddlingSolver final : public engine::Solver {
 public:
  MeddlingSolver(std::unique_ptr<Solver> inner, Meddling meddling)
      : inner_(std::move(inner)), meddling_(std::move(meddling)) {}

  void initialise(gpu::Stream& stream, const Box& planes, const State& state, gpu::Span scratch) override {
    inner_->initialise(stream, planes, state, scratch);
    host_.emplace(stream.device(), gpu::Memory::pinned, state.memory.size());
  }

  void step(gpu::Stream& stream, const Box& planes, const State& in, const State& out) override {
    inner_->step(stream, planes, in, out);
    const std::size_t plane = out.strides.plane * sizeof(double);
    const gpu::Span stored =
        out.memory.part((planes.low[2] - out.first_plane) * plane, planes.extent(2) * plane);
    const gpu::Span copy = host_->span().part(0, stored.size());
    stream.copy(copy, stored);
    stream.synchronize();
    gpu::for_each_cell(planes, [&](const Index& cell) {
      meddling_({copy.on_host<double>(), planes.low[2], out.strides}, cell, out.step);
    });
    stream.copy(stored, copy);
    stream.synchronize();
  }

  void write_cue(std::int64_t step, gpu::Span cue) override { inner_->write_cue(step, cue); }
  void pack(gpu::Stream& stream, const State& state, int field,
            const engine::PackTarget& destination) override {
    inner_->pack(stream, state, field, destination);
  }
  void partial(gpu::Stream& stream, const State& state, gpu::Span target) override {
    inner_->partial(stream, state, target);
  }

 private:
  std::unique_ptr<Solver> inner_;
  Meddling meddling_;
  std::optional<gpu::Buffer> host_;
};

class MeddlingModel final : public engine::Model {
 public:
  MeddlingModel(std::unique_ptr<Model> inner, Meddling meddling)
      : inner_(std::move(inner)), meddling_(std::move(meddling)) {}

  const engine::ModelTraits& traits() const override { return inner_->traits(); }
  std::size_t solver_bytes(const Box& slab) const override { return inner_->solver_bytes(slab); }
  std::unique_ptr<engine::Solver> make_solver(gpu::Device& device, const Box& slab) const override {
    return std::make_unique<MeddlingSolver>(inner_->make_solver(device, slab), meddling_);
  }
  engine::Reading read(std::span<const std::byte> tallies) const override { return inner_->read(tallies); }

 private:
  std::unique_ptr<Model> inner_;
  Meddling meddling_;
};

}  // namespace

void meddle(engine::Case& setup, Meddling meddling) {
  setup.model = std::make_unique<MeddlingModel>(std::move(setup.model), std::move(meddling));
  setup.batching.graphs = false;
}

}  // namespace slipstream::tests
