// The heat module's tables on one block's device, and the kernels' arguments that are made from them.
#pragma once

#include "gpu/tables.hpp"
#include "sim/models/heat/tables.hpp"

namespace slipstream::heat {

template <class Real>
class BlockKernels {
 public:
  using Signal = typename Faces<Real>::Signal;

  /// The first two arguments must outlive this object.
  BlockKernels(const Problem& problem, const Domain& domain, gpu::Device& device, const Box& slab)
      : problem_(problem),
        domain_(domain),
        slab_(slab),
        tables_(device),
        stencils_(tables_.upload(domain.stencils)) {
    set_up_faces();
    set_up_cells();
  }

  /// Describes the step that starts from `state`. `signals` is null if no face has a signal.
  Step<Real> step_from(const gpu::View<const Real>& state, const Signal* signals) const {
    Step<Real> step = step_;
    step.in = state;
    step.faces.signals = signals;
    return step;
  }

  StateView<Real> view_of(const Step<Real>& step) const {
    return {step.in,       step.faces,   step.stencil_ids,     stencils_,
            step.has_void, domain_.zero, problem_.grid.spacing};
  }

 private:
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
  const StencilCoefficients* stencils_;
  Step<Real> step_;
};

}  // namespace slipstream::heat
