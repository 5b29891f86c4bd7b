#include "sim/models/flow/diagnostics/permeability.hpp"

#include <fmt/format.h>

#include <numbers>

namespace slipstream::flow {
namespace {

/// The declared functions keep copies of this object.
class Darcy {
 public:
  Darcy(const Flow& flow, Reductions reductions)
      : flow_(&flow),
        problem_(&flow.problem),
        seepage_(flow.problem.seepage.value()),
        reductions_(std::move(reductions)) {}

  double permeability(const engine::Totals& totals) const {
    const int axis = seepage_.axis;
    double head = problem_->acceleration[axis] * geometry::bounds_of(problem_->grid).size()[axis];
    for (int side = 0; side < 2 && seepage_.has_openings; ++side) {
      const std::size_t group = FacetNumbers(*problem_).first_boundary + std::size_t{2} * axis + side;
      head += (1 - 2 * side) * mean_excess(*flow_, group, totals[reductions_.flows.at(group)].mass) /
              problem_->density;
    }
    return head == 0 ? 0 : problem_->viscosity * flux(totals) * seepage_.sample.size()[axis] / head;
  }

  std::string find_fault(const engine::Totals& totals) const {
    if (totals.step == 0) return {};
    const double k = std::abs(permeability(totals));
    const double porosity = flow_->overview.porosity;
    const double spacing = problem_->subgrids.back().grid.spacing;
    const double time = flow_->lattice.clock.stamp(totals.step).time;
    const double viscosity = problem_->viscosity;
    // The flow settles by friction in the widest pores, and the pressure by diffusion through the sample.
    const double sound = lattice_speed::sound * flow_->lattice.units.velocity;
    const double span =
        seepage_.sample.size()[seepage_.axis] / std::numbers::pi * (problem_->has(Boundary::inlet) ? 3 : 1);
    const double to_settle = std::max(6 * k / (viscosity * std::pow(porosity, 3)),
                                      3 * span * span * porosity * viscosity / (k * sound * sound));
    if (totals.step > 100 && k < 1e-4 * spacing * spacing)
      return "the permeability was next to nothing: no pores lead through the solids, or they are narrower "
             "than a cell";
    if (time < to_settle && !problem_->root["time"]["steady"].exists())
      return "the permeability may not have settled yet; run for longer, or until a time.steady such as 1e-3";
    const double reynolds = std::abs(flux(totals)) * std::sqrt(k) / viscosity;
    if (reynolds > 0.2) {
      return fmt::format(
          "the flow was too fast for Darcy's law, at a Reynolds number of {:.2g} based on the root of the "
          "permeability, which is therefore too low; drive the flow more gently",
          reynolds);
    }
    // The walls move with the relaxation time, and the pores are about as wide as a slit of that
    // permeability.
    const double relaxation_time = flow_->lattice.on_level(problem_->subgrids.back().level).relaxation_time;
    const double error =
        4 * std::abs(relaxation_time - best_relaxation_time) * spacing * spacing * porosity / (12 * k);
    if (error < 0.02) return {};
    return fmt::format(
        "the relaxation time of {:.3g} may have changed the permeability by {:.0f}%, since walls are most "
        "exact at "
        "{}; leave out flow.speed and time.step, or drive the flow more gently",
        relaxation_time, std::min(100 * error, 50.0), best_relaxation_time);
  }

 private:
  /// Returns the flow rate over the cross-section.
  double flux(const engine::Totals& totals) const {
    return totals[reductions_.box].velocity[seepage_.axis] /
           (static_cast<double>(problem_->grid.box().cells()) * flow_->overview.open_share);
  }

  const Flow* flow_;
  const Problem* problem_;
  Seepage seepage_;
  Reductions reductions_;
};

}  // namespace

void add_permeability(engine::Model& model, const Flow& flow, const Reductions& reductions) {
  const Darcy darcy(flow, reductions);
  model.columns.push_back({.name = "permeability",
                           .value = std::bind_front(&Darcy::permeability, darcy),
                           .scale = std::numeric_limits<double>::max(),
                           .is_in_summary = true});
  model.main_results.push_back({"permeability", "m^2"});
  model.main_metrics.emplace_back("porosity");
  // Other cases are seldom after the permeability.
  const Problem& problem = flow.problem;
  if (problem.estimated_speed > 0 ||
      std::ranges::any_of(problem.bodies, [](const geometry::Body& body) { return body.image != nullptr; })) {
    model.accuracy_checks.push_back({"permeability", 1, [darcy](const engine::Totals& totals) {
                                       return engine::AccuracyCheck::Finding{darcy.find_fault(totals)};
                                     }});
  }
}

}  // namespace slipstream::flow
