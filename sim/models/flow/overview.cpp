#include "sim/models/flow/overview.hpp"

#include <algorithm>

#include "gpu/cpu/parallel.hpp"

namespace slipstream::flow {
namespace {

using Domains = std::span<const Domain* const>;

Overview::Group sum_group(Domains domains, std::size_t number) {
  Overview::Group total;
  for (const Domain* domain : domains) {
    const FacetGroup& own = domain->facets[number];
    const double area = own.wetted_area * domain->around.problem.scale().area;
    total.has_facets = total.has_facets || !own.facets.empty();
    total.wetted_area += area;
    if (area > 0)
      total.centroid = total.centroid + area / total.wetted_area * (own.centroid - total.centroid);
  }
  return total;
}

double count_fluid_cells(Domains domains) {
  double cells = 0;
  for (const Domain* domain : domains) {
    const Problem& problem = domain->around.problem;
    const geometry::Voxels& voxels = domain->around.voxels;
    std::int64_t owned = voxels.fluid_cells(problem.subgrid().interior);
    for (const int child : problem.subgrid().children)
      owned -= voxels.fluid_cells(problem.subgrids[child].covered);
    auto count = static_cast<double>(owned);
    for (const MovingBody* body : domain->sweep.bodies) {
      const double volume = body->volume_in_box();
      count -= body->mover.body.is_duct ? static_cast<double>(problem.grid.box().cells()) - volume : volume;
    }
    cells += count * problem.scale().volume;
  }
  return cells;
}

StaticLoads find_static_loads(Domains domains, const LatticeUnits& lattice, std::size_t body,
                              double wetted_area) {
  const Problem& problem = domains.front()->around.problem;
  const double area = lattice.units.area(problem.grid.dimensions);
  geometry::Load on_links;
  for (const Domain* domain : domains) {
    const Problem& own = domain->around.problem;
    for (const Facet& facet : domain->facets[body].facets) {
      const Point force = -area * own.scale().area * to_point(facet.area);
      on_links.force = on_links.force + force;
      on_links.moment = on_links.moment + own.grid.spacing * geometry::cross(to_point(facet.arm), force);
    }
  }
  StaticLoads loads;
  const double slack = 1e-6 * area * wetted_area + 1e-3 * area * domains.back()->around.problem.scale().area;
  loads.is_surrounded = length(on_links.force) < slack;
  // With image walls, the facets are only a part of the surface.
  const bool is_balanced =
      !problem.has_image_walls && loads.is_surrounded &&
      length(on_links.moment) < slack * problem.grid.spacing * std::ranges::max(problem.grid.cells);
  if (is_balanced && problem.hydrostatic_gradient == Point{}) return loads;

  const auto [uniform, linear] =
      integrate_pressure(domains.front()->around.voxels, problem.bodies[body], problem.hydrostatic_gradient,
                         problem.references[body].centre);
  const double level =
      lattice.units.zero_pressure + problem.hydrostatic_pressure(geometry::bounds_of(problem.grid).middle());
  loads.at_rest = {level * uniform.force + linear.force, level * uniform.moment + linear.moment};
  // In a closed or periodic box, the links' forces must balance the driving force exactly.
  if (problem.has(Boundary::outlet) && !problem.has_image_walls)
    loads.missed = {uniform.force - on_links.force, uniform.moment - on_links.moment};
  const int home = problem.finest_around(problem.bodies[body].shape->bounds());
  loads.is_surrounded = length(uniform.force) < 0.5 * area * domains[home]->around.problem.scale().area;
  return loads;
}

}  // namespace

Overview::Overview(Domains domains, const LatticeUnits& lattice) : fluid_cells(count_fluid_cells(domains)) {
  const Problem& problem = domains.front()->around.problem;
  const FacetNumbers numbers(problem);
  for (std::size_t number = 0; number < numbers.count; ++number) {
    groups.push_back(sum_group(domains, number));
    if (number >= numbers.first_section && !groups.back().has_facets)
      problem.sections[number - numbers.first_section].table.fail(
          "meets no fluid cell; move its slice or its region");
  }
  for (const geometry::Probe& probe : problem.probes) {
    const int subgrid = problem.finest_around({probe.position, probe.position});
    probes.emplace_back(find_stencil(probe, domains[subgrid]->around.voxels, problem.layout)).subgrid =
        subgrid;
    if (!problem.solids_take_probes) geometry::require_cells(probe, probes.back());
  }
  loads.resize(problem.bodies.size());
  gpu::cpu::parallel_for(static_cast<int>(loads.size()), [&](int body) {
    loads[body] = find_static_loads(domains, lattice, body, groups[body].wetted_area);
  });
  for (const Boundary& boundary : problem.boundaries) {
    if (!boundary.is_open()) continue;
    report.openings.push_back({boundary.name, domains.front()->openings[problem.number(boundary)].area});
    for (const Domain* domain : domains) {
      report.openings.back().cells +=
          std::ranges::count_if(domain->openings[problem.number(boundary)].cells,
                                [&](const Index& cell) { return domain->around.problem.owns(cell); });
    }
  }
  const int dimensions = problem.grid.dimensions;
  report.metrics.push_back({"fluid_volume", dimensions == 3 ? "Fluid volume in m^3" : "Fluid area in m^2",
                            fluid_cells * std::pow(problem.grid.spacing, dimensions)});
  if (!problem.seepage) return;
  const auto cells = static_cast<double>(problem.grid.box().cells());
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    if (problem.bodies[body].is_duct)
      open_share -= static_cast<double>(domains.front()->around.voxels.solid_cells()[body]) / cells;
  }
  const int axis = problem.seepage->axis;
  const double length_share =
      problem.seepage->sample.size()[axis] / geometry::bounds_of(problem.grid).size()[axis];
  porosity = 1 - (1 - fluid_cells / (cells * open_share)) / length_share;
  report.metrics.push_back({"porosity", "Porosity", porosity});
}

}  // namespace slipstream::flow
