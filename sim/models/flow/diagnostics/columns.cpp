#include "sim/models/flow/diagnostics/columns.hpp"

#include <algorithm>

namespace slipstream::flow {
namespace {

using engine::Totals;

/// Adds the columns NAME_x, NAME_y and NAME_z. `vector(totals)` gives their values.
template <class MakeVector>
void add_vector_columns(engine::Model& model, const std::string& name, double scale,
                        const MakeVector& vector) {
  for (int axis = 0; axis < 3; ++axis)
    model.columns.push_back({name + '_' + engine::axis_names[axis],
                             [vector, axis](const Totals& totals) { return vector(totals)[axis]; }, scale});
}

double dynamic_pressure(const Flow& flow) {
  return flow.problem.density * flow.lattice.given_speed * flow.lattice.given_speed / 2;
}

geometry::Load load_on(const Flow& flow, std::size_t body, const BodySums& sums) {
  const StaticLoads& loads = flow.overview.loads[body];
  const double newtons = flow.lattice.units.force(flow.problem.grid.dimensions);
  const double excess = mean_excess(flow, body, sums.mass);
  return {newtons * sums.force + loads.at_rest.force + excess * loads.missed.force,
          newtons * flow.problem.grid.spacing * sums.moment + loads.at_rest.moment +
              excess * loads.missed.moment};
}

geometry::Load load_on(const MovingBody& body, const BodySums& sums) {
  const Units& units = body.lattice().units;
  const Point force = units.force(body.problem().grid.dimensions) * sums.force;
  return {force, units.force(body.problem().grid.dimensions) * units.length * sums.moment +
                     geometry::cross(body.centre() - body.mover.reference.centre, force)};
}

/// A body whose load the monitor shows.
struct Loaded {
  const geometry::Body* body;
  const Reference* reference;
  std::function<geometry::Load(const Totals&)> load;
  /// It is null for a fixed body, and otherwise counts the steps of `level`.
  std::shared_ptr<const geometry::Trajectory> trajectory{};
  int level = 0;
};

std::vector<Loaded> list_loaded(const Flow& flow, const std::shared_ptr<const Reductions>& all) {
  const Problem& problem = flow.problem;
  std::vector<Loaded> list;
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    list.push_back(
        {&problem.bodies[body], &problem.references[body], [&flow, body, all](const Totals& totals) {
           return load_on(flow, body, all->of_body(body, totals));
         }});
    if (problem.spins[body])
      list.back().trajectory = std::make_shared<geometry::Trajectory>(
          problem.spins[body]->movement, flow.lattice.clock.time_step, flow.lattice.clock.steps);
  }
  auto of_mover = all->movers.begin();
  for (const MovingBody& body : flow.moving) {
    list.push_back({&body.mover.body, &body.mover.reference,
                    [&body, sums = *of_mover++](const Totals& totals) { return load_on(body, totals[sums]); },
                    body.trajectory, body.level()});
  }
  return list;
}

/// Returns a usual size of the force on a body.
double force_scale(const Flow& flow, const geometry::Body& body, const Reference& reference) {
  const engine::Grid& grid = flow.problem.grid;
  const Point size = body.shape->bounds().size();
  double area = 1;
  double smallest = geometry::endless;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double side = std::clamp(size[axis], grid.spacing, grid.cells[axis] * grid.spacing);
    area *= side;
    smallest = std::min(smallest, side);
  }
  return reference.force.value_or(dynamic_pressure(flow) * area / smallest);
}

void add_box_columns(engine::Model& model, const Flow& flow, engine::Reduction<BoxSums> sums) {
  const auto cells = static_cast<double>(flow.problem.grid.box().cells());
  model.columns.push_back(
      {"kinetic_energy", [=](const Totals& totals) { return totals[sums].speed_squared / 2 / cells; }});
  model.columns.push_back({"max_speed", [=](const Totals& totals) { return max_speed(totals[sums]); }});
  add_vector_columns(model, "box_velocity", flow.lattice.given_speed,
                     [=](const Totals& totals) { return 1 / cells * totals[sums].velocity; });
}

void add_load_columns(engine::Model& model, const Flow& flow, const Loaded& loaded) {
  const std::string& name = loaded.body->name;
  const auto& load = loaded.load;
  const double scale = force_scale(flow, *loaded.body, *loaded.reference);
  const double arm = std::min(length(loaded.body->shape->bounds().size()),
                              length(geometry::bounds_of(flow.problem.grid).size()));
  add_vector_columns(model, name + ".force", scale,
                     [load](const Totals& totals) { return load(totals).force; });
  add_vector_columns(model, name + ".moment", scale * arm,
                     [load](const Totals& totals) { return load(totals).moment; });
  if (const std::optional<double>& reference = loaded.reference->force)
    add_vector_columns(model, name + ".coefficient", 1, [load, force = *reference](const Totals& totals) {
      return 1 / force * load(totals).force;
    });
}

/// Returns the torque about its axis with which a body acts on the fluid.
double torque_of(const Loaded& loaded, const geometry::Load& load) {
  const geometry::Movement& movement = loaded.trajectory->movement();
  return -dot(movement.axis,
              load.moment + geometry::cross(loaded.reference->centre - movement.centre, load.force));
}

double power_of(const Loaded& loaded, const Totals& totals) {
  const geometry::Posture posture = loaded.trajectory->at(totals.step << loaded.level, 0.5);
  const geometry::Load load = loaded.load(totals);
  return posture.rate * torque_of(loaded, load) - dot(posture.velocity, load.force);
}

void add_drive_columns(engine::Model& model, std::vector<Loaded> driven) {
  std::erase_if(driven, [](const Loaded& loaded) { return !loaded.trajectory; });
  for (const Loaded& loaded : driven) {
    if (loaded.trajectory->movement().spins)
      model.columns.push_back({loaded.body->name + ".torque", [loaded](const Totals& totals) {
                                 return torque_of(loaded, loaded.load(totals));
                               }});
    model.columns.push_back({loaded.body->name + ".power", std::bind_front(power_of, loaded)});
  }
  if (driven.empty()) return;
  model.columns.push_back({"total_power", [driven](const Totals& totals) {
                             double sum = 0;
                             for (const Loaded& loaded : driven) sum += power_of(loaded, totals);
                             return sum;
                           }});
}

void add_split_columns(engine::Model& model, const Flow& flow, std::size_t body,
                       const std::shared_ptr<const Reductions>& all) {
  const double newtons = flow.lattice.units.force(flow.problem.grid.dimensions);
  const auto friction = [=](const Totals& totals) { return newtons * all->of_body(body, totals).friction; };
  const std::string& name = flow.problem.bodies[body].name;
  const double scale = force_scale(flow, flow.problem.bodies[body], flow.problem.references[body]);
  add_vector_columns(model, name + ".pressure_force", scale, [=, &flow](const Totals& totals) {
    return load_on(flow, body, all->of_body(body, totals)).force - friction(totals);
  });
  add_vector_columns(model, name + ".friction_force", scale, friction);
}

void add_probe_columns(engine::Model& model, const Flow& flow, engine::Probes<std::array<double, 4>> probes) {
  for (std::size_t probe = 0; probe < flow.problem.probes.size(); ++probe) {
    const std::string& name = flow.problem.probes[probe].name;
    add_vector_columns(model, name + ".velocity", flow.lattice.given_speed,
                       [=](const Totals& totals) { return totals(probes, probe); });
    model.columns.push_back({name + ".pressure",
                             [=](const Totals& totals) { return totals(probes, probe)[3]; },
                             2 * dynamic_pressure(flow)});
  }
}

void add_flow_columns(engine::Model& model, const Flow& flow, std::size_t group,
                      engine::Reduction<FlowSums> sums) {
  const Problem& problem = flow.problem;
  const FacetNumbers numbers(problem);
  const std::string& name = group < numbers.first_section
                                ? problem.boundaries[group - numbers.first_boundary].name
                                : problem.sections[group - numbers.first_section].name;
  const double unit = flow.lattice.units.flow_rate(problem.grid.dimensions);
  model.columns.push_back({name + ".flow_rate",
                           [=](const Totals& totals) { return unit * totals[sums].flow; },
                           flow.lattice.inflow});
  // A probe may have the name of a face, and then keeps its column.
  if (std::ranges::count(problem.probes, name, &geometry::Probe::name) != 0) return;
  const auto pressure = [&flow, group, sums](const Totals& totals) {
    const Overview::Group& facets = flow.overview.groups[group];
    const double hydrostatic = facets.has_facets ? flow.problem.hydrostatic_pressure(facets.centroid) : 0;
    return mean_excess(flow, group, totals[sums].mass) + flow.lattice.units.zero_pressure + hydrostatic;
  };
  model.columns.push_back({name + ".pressure", pressure, 2 * dynamic_pressure(flow)});
}

void add_main_results(engine::Model& model, const Problem& problem, const std::vector<Loaded>& all) {
  const auto add_vector = [&](const std::string& name, const char* unit) {
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      model.main_results.push_back({name + '_' + engine::axis_names[axis], unit});
  };
  const bool is_flat = problem.grid.dimensions == 2;
  for (const Loaded& loaded : all) {
    const geometry::Body& body = *loaded.body;
    if (loaded.reference->force) {
      add_vector(body.name + ".coefficient", "");
    } else if (all.size() == 1 && !body.is_duct && !body.image && !problem.carries_scalars) {
      add_vector(body.name + ".force", is_flat ? "N/m" : "N");
    }
  }
  if (std::ranges::any_of(all, [](const Loaded& loaded) { return loaded.trajectory != nullptr; }))
    model.main_results.push_back({"total_power", is_flat ? "W/m" : "W"});
}

}  // namespace

void add_columns(engine::Model& model, const Flow& flow, const Reductions& reductions) {
  const auto all = std::make_shared<const Reductions>(reductions);
  // Users' scripts may count columns, so new ones go at the end.
  add_box_columns(model, flow, reductions.box);
  const std::vector<Loaded> loaded = list_loaded(flow, all);
  for (const Loaded& body : loaded) add_load_columns(model, flow, body);
  add_probe_columns(model, flow, reductions.probes);
  for (const auto& [group, sums] : reductions.flows) add_flow_columns(model, flow, group, sums);
  for (std::size_t body = 0; body < reductions.bodies.size(); ++body)
    add_split_columns(model, flow, body, all);
  const double watts_a_kilogram = std::pow(flow.lattice.units.velocity, 3) / flow.lattice.units.length;
  model.columns.push_back({"dissipation", [=, &flow, sums = reductions.box](const Totals& totals) {
                             return watts_a_kilogram * totals[sums].dissipation / flow.overview.fluid_cells;
                           }});
  add_drive_columns(model, loaded);
  add_main_results(model, flow.problem, loaded);
}

double mean_excess(const Flow& flow, std::size_t group, double mass) {
  const double area = flow.overview.groups[group].wetted_area;
  return area == 0 ? 0 : mass / area * flow.lattice.units.pressure;
}

double max_speed(const BoxSums& sums) {
  return std::sqrt(std::isfinite(sums.speed_squared) ? sums.max_speed_squared : sums.speed_squared);
}

engine::FieldSummary summarise_speed(const Flow& flow, const BoxSums& sums) {
  return {0,
          max_speed(sums),
          {std::sqrt(sums.speed_squared / static_cast<double>(flow.problem.grid.box().cells()))}};
}

}  // namespace slipstream::flow
