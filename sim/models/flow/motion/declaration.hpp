// Declares what the moving bodies add to the model: their poses, their debts, their loads and their surfaces.
#pragma once

#include "sim/models/flow/diagnostics/columns.hpp"
#include "sim/models/flow/diagnostics/surface_fields.hpp"
#include "sim/models/flow/motion/surface.hpp"
#include "sim/models/flow/stepper.hpp"

namespace slipstream::flow {

/// Returns nothing if no body moves through the grid.
template <class Real>
std::optional<MotionState<Real>> declare_motion(const Flow& flow, engine::Model& model) {
  if (flow.moving.empty()) return std::nullopt;
  const MovingBody& last = flow.moving.back();
  const auto fill = [&flow](std::int64_t step, std::span<const double> /*signals*/, Pose<Real>* poses) {
    for (const MovingBody& body : flow.moving) {
      for (int part = 0; part <= 1 << body.level(); ++part)
        poses[body.first_pose + part] = body.pose<Real>((step << body.level()) + part);
    }
  };
  engine::Signals
      signals;  // The poses do not need them, but the engine warns of a run that ends before they do.
  for (const MovingBody& body : flow.moving) {
    const geometry::Movement& movement = body.mover.movement;
    if (movement.signal) signals.expressions.push_back(*movement.signal);
    std::ranges::copy(movement.displacement, std::back_inserter(signals.expressions));
  }
  return MotionState<Real>{
      model.add_field({"debt", engine::element_of<Real>, 1, engine::Buffering::in_place, 0}),
      model.add_step_parameters<Pose<Real>>(last.first_pose + (1 << last.level()) + 1, signals, fill)};
}

/// An earlier reduction must place the bodies.
template <int Dimensions, class Real>
void declare_mover_loads(const Flow& flow, const Stepper<Dimensions, Real>& stepper, Reductions& reductions,
                         engine::Model& model) {
  for (const MovingBody& body : flow.moving) {
    reductions.movers.push_back(
        model.add_reduction<BodySums>([stepper, &body](const engine::State& state, const auto& reduce) {
          if (state.block->subgrid == body.subgrid)
            stepper.motion_in(state)->sum_loads(stepper.moving_links(state, stepper.step_from(state)), body,
                                                reduce);
        }));
  }
}

template <int Dimensions, class Real>
void declare_moving_surfaces(const Flow& flow, const Stepper<Dimensions, Real>& stepper,
                             engine::Model& model) {
  auto none = std::make_shared<std::vector<std::vector<int>>>();
  for (const engine::Subgrid& subgrid : flow.problem.subgrids) none->emplace_back(subgrid.layout.size[2] + 1);
  for (const MovingBody& body : flow.moving) {
    const auto plane_starts = [&flow, &body, none](int subgrid) -> const std::vector<int>& {
      return subgrid == body.subgrid ? flow.domain_of(subgrid)->sweep.plane_starts : (*none)[subgrid];
    };
    const auto measure = [stepper, &body](const engine::State& state) {
      if (state.block->subgrid != body.subgrid) return gpu::Span{};
      stepper.place_movers(state);
      return stepper.motion_in(state)->store_loads(
          *state.stream, stepper.moving_links(state, stepper.step_from(state)), body);
    };
    const auto make_map = [at = map_moving_surface(flow, body)] {
      io::SurfaceMap map = at(0);
      map.at = at;
      return map;
    };
    model.surfaces.push_back({body.mover.body.name, sizeof(WettedCell) / sizeof(double), surface_fields(),
                              plane_starts, measure, make_map, true});
  }
}

}  // namespace slipstream::flow
