#include "sim/models/flow/input/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <utility>

#include "sim/engine/grid/face_cells.hpp"
#include "sim/engine/input/frame_fields.hpp"
#include "sim/models/flow/input/frontal_area.hpp"
#include "sim/models/flow/input/hydrostatics.hpp"
#include "sim/models/flow/input/motion.hpp"
#include "sim/models/flow/input/refinement.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

config::Value zero_by_default(const config::Value& vector, const engine::Grid& grid) {
  return vector.or_default(std::vector<double>(grid.dimensions, 0.0));
}

double read_reference_area(const Problem& problem, const geometry::Body& body) {
  const config::Value area = body.table["reference"]["area"];
  if (!area.is_text() || problem.root["parameters"]["frontal"].exists() ||
      !boost::iequals(std::get<std::string>(area.number_or_text()), "frontal"))
    return area.positive();
  const double frontal = measure_front(problem, body).area;
  if (frontal == 0) area.fail("is zero, since the body shows the stream no area; give a number");
  area.note_reading("frontal");
  return frontal;
}

Reference read_reference(const Problem& problem, const geometry::Body& body) {
  const engine::Grid& grid = problem.grid;
  const config::Value table = body.table["reference"];
  table.allow({"area", "speed", "center", "pressure"});
  Reference reference{table["center"].exists() ? engine::read_point(table["center"], grid) : body.middle};
  if (table["area"].exists() || table["speed"].exists()) reference.speed = table["speed"].positive();
  if (table["area"].exists())
    reference.force =
        problem.density / 2 * std::pow(table["speed"].positive(), 2) * read_reference_area(problem, body);
  if (table["pressure"].exists()) reference.pressure = table["pressure"].number();
  if (grid.dimensions == 2) reference.centre[2] = 0;
  return reference;
}

void start_from_frame(Problem& problem) {
  const engine::FrameTarget target{problem.grid, problem.space().periodic};
  std::vector<config::Expression> velocity =
      engine::initial_from_frame(problem.root, "velocity", problem.grid.dimensions, target, true);
  if (velocity.empty()) return;
  problem.initial_velocity.source = velocity.front().source();
  problem.initial_velocity.components = std::move(velocity);
  for (const config::Expression& pressure :
       engine::initial_from_frame(problem.root, "pressure", 1, target, false))
    problem.initial_pressure = pressure;
}

/// A turbulent layer is about a fiftieth as thick as it is long, so on a short body it fills no cell. Mixing
/// the cells there would thicken the layer that separates from it, and lower a cube's drag by up to 15%.
double find_mixing_share(const Problem& problem, const geometry::Body& body) {
  const geometry::Bounds own = body.shape->bounds();
  const Point box = geometry::bounds_of(problem.grid).size();
  double longest = 0;
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    if (body.is_duct || own.size()[axis] >= 0.99 * box[axis]) return 1;
    longest = std::max(longest, own.size()[axis]);
  }
  return std::clamp(longest / problem.subgrids[problem.finest_around(own)].grid.spacing / 100 - 1, 0.0, 1.0);
}

/// Returns the room that each body takes. That of a mover holds it at any angle.
std::map<std::string, geometry::Bounds> room_of_bodies(const Problem& problem) {
  std::map<std::string, geometry::Bounds> room;
  for (const geometry::Body& body : problem.bodies) room[body.name] = body.shape->bounds();
  for (const Mover& mover : problem.movers) room[mover.body.name] = mover.movement.turned;
  return room;
}

}  // namespace

Problem::Problem(const engine::ModuleInput& input, const Extension& extension, engine::Warnings& warnings)
    : ModuleInput(input),
      initial_velocity(zero_by_default(root["initial"]["velocity"], grid), grid.dimensions),
      boundaries(read_boundaries(root["boundary"], grid, extension)) {
  carries_scalars = extension.carries_scalars;
  root["initial"].allow(joined({"velocity", "pressure", "file"}, extension.initial_keys));
  const config::Value flow = root["flow"];
  flow.allow(joined(
      {"viscosity", "density", "speed", "smagorinsky", "wall_damping", "acceleration", "outlet_pressures"},
      extension.flow_keys));
  if (extension.adds_buoyancy) gravity = engine::read_point(flow["gravity"], grid);
  viscosity = extension.viscosity && !flow["viscosity"].exists() ? *extension.viscosity
                                                                 : flow["viscosity"].positive();
  density = extension.density && !flow["density"].exists() ? *extension.density
                                                           : flow["density"].or_default(1.0).positive();
  acceleration = engine::read_point(zero_by_default(flow["acceleration"], grid), grid);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!space().periodic[axis]) hydrostatic_gradient[axis] = density * std::exchange(acceleration[axis], 0);
  }

  probes = geometry::read_probes(root["probes"], grid);
  sections = read_sections(root["section"], grid);
  const config::Names body_keys =
      joined({"reference", "wall_model", "roughness", "spin", "displacement"}, extension.body_keys);
  sort_bodies(*this, geometry::read_bodies(root["body"], grid, body_keys, warnings), extension, warnings);
  zones = read_zones(*this, warnings);
  for (const geometry::Body& body : bodies) treatments.push_back(read_wall_treatment(body.table));
  smagorinsky =
      flow["smagorinsky"].or_default(has_wall_model() || !turbulent_inlets().empty() ? 0.17 : 0.0).number();
  if (smagorinsky < 0 || smagorinsky > 1)
    flow["smagorinsky"].fail("must be from 0 to 1; 0.1 to 0.17 is usual");
  subgrids = engine::nest(grid, layout, space().periodic,
                          read_refinements(root["refine"], grid, room_of_bodies(*this)));
  for (std::size_t body = 0; body < bodies.size(); ++body)
    treatments[body].mixing_share = find_mixing_share(*this, bodies[body]);
  for (Boundary& boundary : boundaries) {
    if (!is_plain(boundary.face)) boundary.sampled_area = sample_area(*this, boundary);
    const bool is_sampled_whole =
        engine::face_cells(grid.cells, grid.box(), boundary.face).cells() <= max_sampled_cells;
    const bool is_patch = number(boundary) >= std::ssize(faces());
    if (boundary.sampled_area == 0 && (is_patch || boundary.kind == Boundary::inlet))
      geometry::blame_oversized_mesh(bodies, grid, "leaves no fluid at " + boundary.table.key());
    if (is_patch && boundary.sampled_area == 0 && is_sampled_whole) require_dispensable(boundary);
  }
  for (const geometry::Body& body : bodies) references.push_back(read_reference(*this, body));
  for (Mover& mover : movers) mover.reference = read_reference(*this, mover.body);
  settle_pressures(*this, warnings);
  start_from_frame(*this);
  has_image_walls = has_lone_image() && subgrids.size() == 1 && smagorinsky == 0 && !has_wall_model() &&
                    turbulent_inlets().empty() && !carries_scalars && !has_surface_stream() && is_passive();
  if (is_passive()) seepage = find_seepage(*this);
  estimate_speed(*this);
}

Problem Problem::within(int number) const {
  Problem box = *this;
  box.whole_ = this;
  box.subgrid_ = number;
  box.grid = subgrids[number].grid;
  box.layout = subgrids[number].layout;
  for (Boundary& boundary : box.boundaries) {
    if (!subgrids[number].has_rim(boundary.face)) continue;
    const int face = box.number(boundary) == boundary.face ? boundary.face : Boundary::no_face;
    boundary = {{boundary.name, "slip", boundary.table}, Boundary::slip, face};
  }
  return box;
}

void Problem::set_speed(double speed) {
  // In coarser cells than these no boundary layer is resolved, and the eddy viscosity must keep the flow
  // stable.
  const double cell_reynolds = speed * grid.spacing / viscosity;
  const config::Value is_wanted = root["flow"]["wall_damping"];
  const bool damps = (!is_wanted.exists() || is_wanted.flag()) && smagorinsky > 0;
  damping = damps ? std::clamp(2 - cell_reynolds / 1000, 0.0, 1.0) : 0;
}

Scale Problem::scale() const {
  const double size = std::ldexp(1.0, -subgrid().level);
  return {size, std::pow(size, grid.dimensions - 1), std::pow(size, grid.dimensions)};
}

bool Problem::owns(const gpu::Index& cell) const {
  return subgrid().interior.contains(cell) && std::ranges::none_of(subgrid().children, [&](int child) {
           return subgrids[child].covered.contains(cell);
         });
}

int Problem::finest_around(const geometry::Bounds& bounds) const {
  int number = static_cast<int>(subgrids.size()) - 1;
  while (!subgrids[number].holds(bounds.low) || !subgrids[number].holds(bounds.high)) --number;
  return number;
}

geometry::Space Problem::space() const {
  geometry::Space result{grid};
  for (const Boundary& face : faces()) result.periodic[face.face / 2] = face.is_periodic();
  return result;
}

const Boundary& Problem::boundary_at(int face, const Point& position) const {
  for (const Boundary& patch : std::span(boundaries).subspan(faces().size())) {
    if (patch.face == face && patch.region.distance(position) < 1e-6 * grid.spacing) return patch;
  }
  return boundaries[face];
}

bool Problem::is_plain(int face) const {
  const Boundary& own = boundaries[face];
  if (own.kind == Boundary::wall && (own.treatment.is_modelled || damping > 0)) return false;
  // A moving body may come near any face, and then needs the links of its cells.
  if (!movers.empty() && !own.is_periodic() && !subgrid().has_rim(face)) return false;
  return !own.is_open() && std::ranges::count(boundaries, face, &Boundary::face) == 1;
}

void Problem::require_dispensable(const Boundary& empty) const {
  const std::string& face = boundaries[empty.face].name;
  if (empty.name != face) {
    empty.table.fail(
        fmt::format("covers no fluid cell of {}; move its region onto the open part of that face, and make "
                    "it at least a cell ({:g} m) wide",
                    face, grid.spacing));
  }
  if (empty.kind == Boundary::inlet) {
    const bool has_patches = std::ranges::count(boundaries, empty.face, &Boundary::face) > 1;
    empty.table.fail(
        fmt::format("is an inlet, but bodies{} cover all of {}; move them, or let the duct reach that face",
                    has_patches ? " and patches" : "", face));
  }
}

bool Problem::has_wall_model() const {
  return std::ranges::any_of(treatments, &WallTreatment::is_modelled) ||
         std::ranges::any_of(boundaries, &WallTreatment::is_modelled, &Boundary::treatment);
}

bool Problem::has_surface_stream() const {
  const config::Value outputs = root["output"];
  return std::ranges::any_of(outputs.names(), [&](const std::string& name) {
    return outputs[name].is_table() && outputs[name]["surface"].exists();
  });
}

std::vector<const geometry::Movement*> Problem::movements() const {
  std::vector<const geometry::Movement*> all;
  for (const std::optional<Spin>& spin : spins) {
    if (spin) all.push_back(&spin->movement);
  }
  for (const Mover& mover : movers) all.push_back(&mover.movement);
  return all;
}

std::vector<int> Problem::turbulent_inlets() const {
  std::vector<int> numbers;
  for (const Boundary& boundary : boundaries) {
    if (boundary.turbulence) numbers.push_back(number(boundary));
  }
  return numbers;
}

geometry::Bounds Problem::bounds_of(int face) const {
  geometry::Bounds bounds = geometry::bounds_of(grid);
  bounds.low[face / 2] = bounds.high[face / 2] = (face % 2 == 0 ? bounds.low : bounds.high)[face / 2];
  return bounds;
}

bool Problem::has(Boundary::Kind kind) const {
  return std::ranges::count(boundaries, kind, &Boundary::kind) != 0;
}

}  // namespace slipstream::flow
