#include "sim/models/heat/solver.hpp"

#include "gpu/launch.hpp"
#include "gpu/tables.hpp"
#include "sim/models/heat/tables.hpp"

namespace slipstream::heat {
namespace {

using engine::State;

template <class Real>
class HeatSolver final : public engine::Solver {
 public:
  HeatSolver(const Problem& problem, const Domain& domain, gpu::Device& device, const Box& slab)
      : problem_(problem), domain_(domain), slab_(slab), tables_(device) {
    set_up_faces();
    set_up_cells();
    std::vector<ProbeCell> probes = domain.probes;
    std::erase_if(probes, [&](const ProbeCell& probe) { return !slab.contains(probe.cell); });
    probes_ = tables_.upload(probes);
    probe_count_ = static_cast<int>(probes.size());
    stencils_ = tables_.upload(domain.stencils);
  }

  void initialise(gpu::Stream& stream, const Box& planes, const State& state, gpu::Span scratch) override {
    Real* cells = scratch.on_host<Real>();
    evaluate_initial_state(problem_, domain_, planes, [&](std::int64_t place, double value) {
      cells[place] = static_cast<Real>(value);
    });
    gpu::launch(stream, planes, Start<Real>{state.view<Real>(stream), planes, cells});
  }

  void write_cue(std::int64_t step, gpu::Span cue) override {
    Signal* values = cue.on_host<Signal>();
    std::fill_n(values, face_count, Signal{});
    for (auto& [face, signal] : signals_) {
      const double factor = signal.at_time(static_cast<double>(step) * problem_.clock.time_step);
      values[face] = {static_cast<Real>(factor), static_cast<Real>(domain_.zero * (factor - 1))};
    }
  }

  void step(gpu::Stream& stream, const Box& planes, const State& in, const State& out) override {
    Step<Real> step = step_;
    step.in = in.view<const Real>(stream);
    step.out = out.view<Real>(stream);
    step.first_plane = planes.low[2];
    step.end_plane = planes.high[2];
    step.faces = faces(stream, in);
    step.bounds = out.bounds;
    step.find_range();
    if constexpr (gpu::with_cuda) {
      if (stream.device().is_gpu()) return step_on_gpu(stream, step);
    }
    step_on_cpu(stream, step);
  }

  void pack(gpu::Stream& stream, const State& state, int field,
            const engine::PackTarget& destination) override {
    pack_field(stream, ReadField<Real>{view(stream, state), static_cast<Field>(field), problem_.layout.axes},
               destination);
  }

  void partial(gpu::Stream& stream, const State& state, gpu::Span target) override {
    const TallyPlaces places(problem_);
    for (int part = 0; part < std::ssize(problem_.parts); ++part) {
      const Box cells = slab_.intersection(problem_.layout.to_storage(domain_.parts.boxes[part]));
      if (cells.empty()) continue;
      gpu::reduce_planes(stream, cells, Measure<Real>{view(stream, state), part},
                         target.from(places.plane(part, cells.low[2])));
    }
    gpu::launch(stream, {{}, {probe_count_, 1, 1}},
                ReadProbes<Real>{view(stream, state), probes_,
                                 target.from(places.probe(0)).on<double>(stream.device())});
  }

  void compare(gpu::Stream& stream, const State& state, const State& reference, bool renews,
               gpu::Span target) override {
    gpu::reduce_planes(stream, slab_,
                       Compare<Real>{state.view<const Real>(stream), reference.view<Real>(stream), renews},
                       target);
  }

 private:
  using Signal = typename Faces<Real>::Signal;

  Faces<Real> faces(const gpu::Stream& stream, const State& state) const {
    Faces<Real> result = step_.faces;
    if (!signals_.empty()) result.signals = state.cue.on<Signal>(stream.device());
    return result;
  }

  StateView<Real> view(const gpu::Stream& stream, const State& state) const {
    return {state.view<const Real>(stream),
            faces(stream, state),
            step_.stencil_ids,
            stencils_,
            step_.has_void,
            domain_.zero,
            problem_.grid.spacing};
  }

  template <class Value>
  gpu::View<const Value> upload_cells(const std::vector<Value>& values) {
    const int plane = slab_.extent(0) * slab_.extent(1);
    return {tables_.upload(values), slab_.low[2], {slab_.extent(0), plane, plane}};
  }

  void set_up_faces() {
    Faces<Real>& all = step_.faces;
    all.size = problem_.layout.size;
    all.first_plane = slab_.low[2];
    for (int face = 0; face < face_count; ++face) {
      const Condition& condition = problem_.faces[problem_.layout.grid_face(face)];
      if (condition.type != Condition::periodic) all.closed |= 1U << face;
      if (condition.signal) signals_.emplace_back(face, config::Evaluator(*condition.signal, 0));
      std::vector<typename Faces<Real>::Term> terms;
      for (const auto& [gain, loss] : face_table(problem_, domain_, slab_, face))
        terms.push_back({static_cast<Real>(gain), static_cast<Real>(loss)});
      all.terms[face] = tables_.upload(terms);
    }
  }

  void set_up_cells() {
    std::vector<Weights<Real>> weights;
    for (const Weights<double>& exact : weight_table(problem_, domain_)) {
      Weights<Real>& rounded = weights.emplace_back(
          Weights<Real>{{}, static_cast<Real>(exact.gain), static_cast<Real>(exact.loss)});
      std::ranges::copy(exact.weight, rounded.weight.begin());
    }
    step_.rate = weights[0].weight[0];
    step_.gain = weights[0].gain;
    step_.zero = domain_.zero;
    step_.has_void = problem_.filling().is_void();
    if (problem_.bodies.empty() && !problem_.has_varying_source()) return;
    step_.weights = tables_.upload(weights);
    step_.stencil_ids = upload_cells(stencil_id_table(problem_, domain_, slab_));
    if (!problem_.has_varying_source()) return;
    const std::vector<double> sources = source_table(problem_, domain_, slab_);
    step_.sources = upload_cells(std::vector<Real>(sources.begin(), sources.end()));
  }

  const Problem& problem_;
  const Domain& domain_;
  Box slab_;
  gpu::Tables tables_;
  Step<Real> step_;
  std::vector<std::pair<int, config::Evaluator>> signals_;  ///< With their faces.
  const StencilCoefficients* stencils_ = nullptr;
  const ProbeCell* probes_ = nullptr;
  int probe_count_ = 0;
};

}  // namespace

std::unique_ptr<engine::Solver> make_solver(const Problem& problem, const Domain& domain,
                                            std::size_t value_bytes, gpu::Device& device, const Box& slab) {
  if (value_bytes == sizeof(float)) return std::make_unique<HeatSolver<float>>(problem, domain, device, slab);
  return std::make_unique<HeatSolver<double>>(problem, domain, device, slab);
}

}  // namespace slipstream::heat
