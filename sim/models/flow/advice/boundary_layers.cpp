// Advice on boundary layers, and on where the wall model suits them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/models/flow/advice/advice.hpp"

namespace slipstream::flow {
namespace {

constexpr double resolved = 5;
constexpr double transition = 3e5;  ///< The Reynolds number at which a smooth wall's layer turns turbulent.

/// A body, or the walls of the box.
struct Wall {
  config::Value key;
  std::string names;  ///< It is empty for a body.
  double length = 0;
  double spacing = 0;
  bool is_duct = false;
};

class LayerJudge {
 public:
  LayerJudge(const Problem& problem, const LatticeUnits& lattice)
      : problem_(problem), speed_(lattice.given_speed) {}

  Wall wall_of(const geometry::Body& body) const {
    Wall wall{body.table, "", 0, spacing_around(body.shape->bounds()), body.is_duct};
    const Point box = geometry::bounds_of(problem_.grid).size();
    for (int axis = 0; axis < problem_.grid.dimensions; ++axis)
      wall.length =
          std::max({wall.length, wall.spacing, std::min(body.shape->bounds().size()[axis], box[axis])});
    return wall;
  }

  /// Returns the box's walls that have no model, if there are any.
  std::optional<Wall> plain_faces() const {
    config::Names names;
    double spacing = 0;
    for (const Boundary& boundary : problem_.boundaries) {
      // A wall that moves is most often a floor that keeps pace with the stream.
      if (boundary.kind != Boundary::wall || boundary.moves() || boundary.treatment.is_modelled) continue;
      names.push_back(boundary.name);
      spacing = std::max(spacing, spacing_around(problem_.bounds_of(boundary.face)));
    }
    if (names.empty()) return std::nullopt;
    return Wall{problem_.root["boundary"], fmt::format(" on {}", fmt::join(names, ", ")),
                std::ranges::max(geometry::bounds_of(problem_.grid).size()), spacing, true};
  }

  double reynolds(const Wall& wall) const { return speed_ * wall.length / problem_.viscosity; }

  /// Estimates y+ at half a cell from a flat plate of the wall's length, from its mean friction coefficient.
  double y_plus(const Wall& wall) const {
    const double friction =
        std::max(1.328 / std::sqrt(reynolds(wall)), 0.031 / std::pow(reynolds(wall), 1.0 / 7));
    return speed_ * std::sqrt(friction / 2) * wall.spacing / 2 / problem_.viscosity;
  }

  std::string unresolved(const Wall& wall) const {
    const char* model = reynolds(wall) > transition ? "set wall_model = true, or use"
                        : wall.is_duct ? "if the flow is turbulent, set wall_model = true, and otherwise use"
                                       : "the layer is laminar, so use";
    return wall.key.message(fmt::format(
        "has a boundary layer{} that the grid does not resolve: y+ is about {:.2g} at the first cell, and "
        "should be "
        "under {}. Friction and drag may be several times too high{}; {} a spacing of {:.2g} there",
        wall.names, y_plus(wall), resolved,
        problem_.smagorinsky > 0 ? ", the more so as flow.smagorinsky adds viscosity there" : "", model,
        wall.spacing * 0.9 * resolved / y_plus(wall)));
  }

  double spacing_around(const geometry::Bounds& bounds) const {
    return problem_.subgrids[problem_.finest_around(bounds)].grid.spacing;
  }

 private:
  const Problem& problem_;
  double speed_;
};

void warn_of_roughness(const config::Value& table, double roughness, double spacing,
                       engine::Warnings& warnings) {
  // At five cells, the roughness length is a third of the height of the first cell's centre.
  if (roughness <= 1.5 * spacing) return;
  warnings.push_back(table["roughness"].message(
      fmt::format("is {:.2g} cells, {}; use cells of {:.2g} m or more there, or make the obstacles bodies",
                  roughness / spacing,
                  roughness > 5 * spacing ? "too tall for the law of the wall"
                                          : "so the speed in the lowest ten cells may be off by 10% to 17%",
                  roughness / 1.5)));
}

void warn_of_modelled_body(const LayerJudge& judge, const Wall& wall, const WallTreatment& treatment,
                           bool is_force_wanted, engine::Warnings& warnings) {
  constexpr double enough_cells = 200;
  warn_of_roughness(wall.key, treatment.roughness, wall.spacing, warnings);
  if (wall.is_duct) return;
  constexpr double tripping = 600;  // The Reynolds number of a grain that makes a layer turbulent.
  const bool is_laminar = judge.reynolds(wall) < transition &&
                          judge.reynolds(wall) * treatment.roughness / wall.length < tripping;
  if (is_laminar && judge.y_plus(wall) > resolved) {
    warnings.push_back(wall_model_key(wall.key).message(fmt::format(
        "assumes a turbulent boundary layer, but at a Reynolds number of {:.2g} it is laminar. A rounded "
        "body then separates too late and gets too little drag; leave it out, unless sharp edges fix the "
        "separation",
        judge.reynolds(wall))));
  } else if (is_force_wanted && wall.length < enough_cells * wall.spacing && judge.y_plus(wall) > resolved) {
    warnings.push_back(wall.key.message(fmt::format(
        "is only {:.0f} cells long, so even with the wall model a rounded body's drag may be up to twice "
        "the true one; refine to a spacing of {:.2g} around it",
        wall.length / wall.spacing, wall.length / (2 * enough_cells))));
  }
}

void warn_of_movers(const Problem& problem, const LayerJudge& judge, engine::Warnings& warnings) {
  std::optional<Wall> worst;
  for (const Mover& mover : problem.movers) {
    Wall wall = judge.wall_of(mover.body);
    wall.spacing = judge.spacing_around(mover.movement.turned);
    if (judge.y_plus(wall) > (worst ? judge.y_plus(*worst) : resolved)) worst = wall;
  }
  if (!worst) return;
  warnings.push_back(worst->key.message(fmt::format(
      "has a boundary layer that the grid does not resolve: y+ is about {:.2g} at the first cell. A moving "
      "body has no wall model, so even a flat paddle's load may be a quarter too low, and a rounded body's "
      "may be far off; a spacing of {:.2g} there resolves the layer",
      judge.y_plus(*worst), worst->spacing * 0.9 * resolved / judge.y_plus(*worst))));
}

/// The modelled walls of a duct, or those of the box.
struct ModelledPassage {
  config::Value key;
  double width = 0;
  double length = 0;
  double spacing = 0;
};

std::vector<ModelledPassage> modelled_passages(const Problem& problem, const LayerJudge& judge) {
  const Point box = geometry::bounds_of(problem.grid).size();
  std::vector<ModelledPassage> passages;
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    if (!problem.bodies[body].is_duct || !problem.treatments[body].is_modelled) continue;
    const Wall wall = judge.wall_of(problem.bodies[body]);
    double width = wall.length;
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      width = std::min(width, problem.bodies[body].shape->bounds().size()[axis]);
    passages.push_back({wall_model_key(wall.key), width, wall.length, wall.spacing});
  }
  const bool has_duct = std::ranges::any_of(problem.bodies, &geometry::Body::is_duct);
  for (const Boundary& boundary : problem.faces()) {
    if (has_duct || boundary.kind != Boundary::wall || !boundary.treatment.is_modelled) continue;
    // The mixing length above rough ground carries the stress of an open wind.
    if (boundary.treatment.roughness > 0 && problem.faces()[boundary.face ^ 1].kind != Boundary::wall)
      continue;
    passages.push_back({wall_model_key(boundary.table), box[boundary.face / 2], std::ranges::max(box),
                        judge.spacing_around(problem.bounds_of(boundary.face))});
  }
  return passages;
}

/// Returns why the wall model does not suit a passage, or nothing.
std::string misfit(const Problem& problem, const ModelledPassage& passage, double speed) {
  constexpr double turbulent = 2300;
  // Beyond the layers that a wall mixes, only the grid's own eddies carry its stress.
  const bool needs_eddies = passage.width > 12 * passage.spacing && passage.length > 15 * passage.width;
  if (const double reynolds = speed * passage.width / problem.viscosity; reynolds < turbulent)
    return fmt::format(
        "assumes a turbulent flow, but at a Reynolds number of {:.2g} it is laminar, and the friction will "
        "be too high; leave it out",
        reynolds);
  if (problem.grid.dimensions == 2)
    return "needs the eddies of a 3D flow. In 2D, the friction of a developed flow can be several times too "
           "low; use a 3D grid";
  if (needs_eddies && problem.has(Boundary::inlet) && problem.turbulent_inlets().empty())
    return "needs eddies in so long a passage, or its friction will be too low; give the inlet a turbulence "
           "table";
  return {};
}

void warn_of_gusts(const Problem& problem, const Boundary& inlet, double spacing,
                   engine::Warnings& warnings) {
  const config::Value key = inlet.table["turbulence"]["length"];
  const double length = inlet.turbulence.value().length;
  const double width = problem.grid.dimensions == 3 ? std::sqrt(inlet.sampled_area) : inlet.sampled_area;
  if (length < 3 * spacing) {
    warnings.push_back(key.message(fmt::format(
        "is under three cells, so the eddies will be larger than that and soon die out; use a spacing of "
        "{:.2g} at the inlet",
        length / 4)));
  } else if (length > width / 2) {
    warnings.push_back(key.message(fmt::format(
        "is too large for an inlet that is {:.3g} m across, so the gusts will be weaker than their "
        "intensity; use at most {:.2g} m, or a larger box",
        width, 0.45 * width)));
  }
}

}  // namespace

void warn_of_boundary_layers(const Problem& problem, const LatticeUnits& lattice,
                             engine::Warnings& warnings) {
  const LayerJudge judge(problem, lattice);
  std::optional<Wall> worst;
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    const Wall wall = judge.wall_of(problem.bodies[body]);
    if (problem.treatments[body].is_modelled) {
      warn_of_modelled_body(judge, wall, problem.treatments[body],
                            problem.is_force_wanted(problem.bodies[body]), warnings);
    } else if (judge.y_plus(wall) > (worst ? judge.y_plus(*worst) : resolved)) {
      worst = wall;
    }
  }
  if (!worst && std::ranges::none_of(problem.bodies, &geometry::Body::is_duct)) worst = judge.plain_faces();
  if (worst && judge.y_plus(*worst) > resolved) warnings.push_back(judge.unresolved(*worst));
  warn_of_movers(problem, judge, warnings);

  for (const ModelledPassage& passage : modelled_passages(problem, judge)) {
    const std::string reason = misfit(problem, passage, lattice.given_speed);
    if (reason.empty()) continue;
    warnings.push_back(passage.key.message(reason));
    break;
  }

  for (const Boundary& boundary : problem.boundaries) {
    const double spacing = judge.spacing_around(problem.bounds_of(boundary.face));
    warn_of_roughness(boundary.table, boundary.treatment.roughness, spacing, warnings);
    if (boundary.turbulence) warn_of_gusts(problem, boundary, spacing, warnings);
  }
}

}  // namespace slipstream::flow
