#include "sim/models/flow/input/seepage.hpp"

#include "sim/models/flow/input/compressibility.hpp"
#include "sim/models/flow/input/hydrostatics.hpp"
#include "sim/models/flow/input/lattice_units.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

bool is_image(const geometry::Body& body) {
  return body.image != nullptr;
}

/// Tells a packing from a single body in a tunnel.
bool bodies_fill_much(const Problem& problem) {
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  double share = 0;
  for (const geometry::Body& body : problem.bodies) {
    const geometry::Bounds bounds = body.shape->bounds();
    double own = body.is_duct ? 0 : 1;
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      own *= (std::min(bounds.high[axis], box.high[axis]) - std::max(bounds.low[axis], box.low[axis])) /
             box.size()[axis];
    share += own;
  }
  return share > 0.25;
}

struct PoreSpace {
  double porosity = 1;
  double surface = 0;  ///< The no-slip area for each volume of the box, with the bodies taken as staircases.
};

/// Compares each of a sample of cells with its neighbours.
PoreSpace measure_pore_space(const Problem& problem) {
  const engine::Grid& grid = problem.grid;
  const Samples samples(problem, grid.box());
  const auto count = static_cast<double>(samples.grid.box().cells());
  PoreSpace pores{1 - static_cast<double>(std::ranges::count(samples.solid, 1)) / count};
  for (int axis = 0; axis < grid.dimensions && !samples.solid.empty(); ++axis) {
    engine::Grid moved = samples.grid;
    moved.origin[axis] += grid.spacing;
    const std::vector<std::uint8_t> next = geometry::sample_solid(problem.bodies, problem.space(), moved);
    const bool is_periodic = problem.space().periodic[axis];
    gpu::for_each_cell(moved.box(), [&](const gpu::Index& sample) {
      gpu::Index wrapped = sample;
      wrapped[axis] = is_periodic ? 0 : sample[axis];
      const bool is_last = sample[axis] * samples.stride + 1 == grid.cells[axis];
      if ((is_last ? samples.is_solid(wrapped) : next[moved.number(sample)] != 0) != samples.is_solid(sample))
        pores.surface += 1 / (count * grid.spacing);
    });
  }
  for (const Boundary& face : problem.faces()) {
    if (face.kind == Boundary::wall)
      pores.surface += pores.porosity / (grid.cells[face.face / 2] * grid.spacing);
  }
  return pores;
}

/// Returns the mean speed in the pores that the acceleration and the outlets' pressures drive, or 0.
double forced_speed(const Problem& problem) {
  const Passage passage(problem, 0);
  const double head = passage.pressure_drop / problem.density;
  const double gradient = length(problem.acceleration) + (head > 0 ? head / passage.length : 0);
  if (gradient == 0) return 0;
  const auto [porosity, surface] = measure_pore_space(problem);
  if (surface == 0 || porosity == 0) return 0;
  // The first is Kozeny's law, which is exact for a slit. The second is for the friction of a smooth
  // turbulent duct.
  const double radius = porosity / surface;
  const double speed = std::min(gradient * radius * radius / (3 * problem.viscosity),
                                std::sqrt(2 * gradient * radius / 0.005));
  return problem.acceleration == Point{} ? std::min(speed, std::sqrt(2 * head)) : speed;
}

}  // namespace

std::optional<geometry::Bounds> bounds_of_images(const Problem& problem) {
  geometry::Bounds bounds;
  for (const geometry::Body& body : problem.bodies) {
    if (body.is_duct) continue;
    if (!body.image) return std::nullopt;
    bounds.add(body.image->bounds().low);
    bounds.add(body.image->bounds().high);
  }
  return bounds;
}

std::optional<Seepage> find_seepage(const Problem& problem) {
  const auto ducts = std::ranges::count(problem.bodies, true, &geometry::Body::is_duct);
  if (ducts > 1 || ducts == std::ssize(problem.bodies) || problem.smagorinsky > 0) return std::nullopt;
  std::set<int> axes;
  std::vector<const Boundary*> open;
  for (int axis = 0; axis < 3; ++axis) {
    if (problem.acceleration[axis] != 0) axes.insert(axis);
  }
  for (const Boundary& boundary : problem.boundaries) {
    const bool is_patch = problem.number(boundary) >= std::ssize(problem.faces());
    if (boundary.signal || is_patch || (boundary.kind == Boundary::wall && boundary.moves()))
      return std::nullopt;
    if (boundary.is_open()) axes.insert(open.emplace_back(&boundary)->face / 2);
  }
  if (axes.size() != 1 || open.size() == 1) return std::nullopt;
  if (problem.has(Boundary::inlet)
          ? (problem.carries_scalars || !bodies_fill_much(problem)) &&
                std::ranges::none_of(problem.bodies, is_image)
          : !open.empty() && driving_pressure(*open[0], 1) == driving_pressure(*open[1], 1))
    return std::nullopt;
  Seepage seepage{*axes.begin(), !open.empty(), geometry::bounds_of(problem.grid)};
  // Images may leave room for the fluid before and behind them.
  if (const std::optional<geometry::Bounds> images = bounds_of_images(problem)) {
    seepage.sample.low[seepage.axis] = images->low[seepage.axis];
    seepage.sample.high[seepage.axis] = images->high[seepage.axis];
  }
  return seepage;
}

void estimate_speed(Problem& problem) {
  const config::Value key = problem.root["flow"]["speed"];
  const auto gives_speed = [](const config::Expression& component) {
    return !component.uses_field() && (component.varies() || component.constant() != 0);
  };
  if (key.exists() || key.earlier() || std::ranges::any_of(problem.initial_velocity.components, gives_speed))
    return;
  const engine::Grid& grid = problem.grid;
  const std::optional<Seepage>& seepage = problem.seepage;
  if (std::ranges::none_of(problem.boundaries, &Boundary::moves)) {
    const double through_zones =
        problem.zones.empty() ? 0 : speed_through_zones(problem, Passage(problem, 0).pressure_drop);
    problem.estimated_speed = through_zones > 0 ? through_zones : forced_speed(problem);
  } else if (seepage && std::ranges::any_of(problem.bodies, is_image)) {
    const double volume = static_cast<double>(grid.box().cells()) * std::pow(grid.spacing, grid.dimensions);
    problem.estimated_speed = Passage(problem, 0).inflow * grid.cells[seepage->axis] * grid.spacing /
                              (volume * std::max(measure_pore_space(problem).porosity, 1e-3));
  }
  const double best_step =
      (best_relaxation_time - 0.5) / 3 * problem.subgrids.back().grid.spacing / problem.viscosity;
  problem.is_creeping =
      seepage && problem.estimated_speed > 0 && problem.estimated_speed * best_step <= lattice_speed::usual;
  if (!problem.is_creeping || !seepage->has_openings || problem.has(Boundary::inlet)) return;
  // A jump of the pressure at the outlets would start the fluid far faster than it then flows.
  const int axis = seepage->axis;
  problem.initial_gradient[axis] = (driving_pressure(problem.boundaries[2 * axis + 1], 1) -
                                    driving_pressure(problem.boundaries[2 * axis], 1)) /
                                   (grid.cells[axis] * grid.spacing);
}

}  // namespace slipstream::flow
