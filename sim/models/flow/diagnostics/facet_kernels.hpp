// Measures forces and flow rates on the links. A facet is a group of one cell's links that meet one body in
// about one direction, or that pass through one opening or section.
#pragma once

#include "sim/models/flow/boundary/extra_rules.hpp"
#include "sim/models/flow/diagnostics/macroscopic_view.hpp"

namespace slipstream::flow {

/// Its vectors are in lattice units, on the grid's axes.
struct Facet {
  enum Kind : std::uint8_t { body, opening, section };

  std::uint32_t cell = 0;   ///< An index into LinkRules::cells.
  std::uint32_t links = 0;  ///< A bit for each direction whose populations are counted.
  Kind kind = body;
  std::uint8_t port = 0;  ///< An opening also counts the wall momentum of the links that have this port.
  /// The density is interpolated from the cell towards the neighbour from which this direction arrives.
  std::uint8_t towards = 0;
  std::uint8_t open_axis = 0;
  float share = 0;
  float flow_weight = 1;
  float mass_weight = 1;
  /// A body's links through an outlet reach beyond the box, so no pressure acts on this area along
  /// `open_axis`.
  float open_area = 0;
  /// Along a sliding wall, links carry momentum both ways. An inlet takes over those of one way, so what the
  /// others carry through this area along `open_axis` is no force.
  float unpaired_area = 0;
  FloatVector arm{};     ///< From the body's reference centre to the cell.
  FloatVector normal{};  ///< It points into the fluid.
  FloatVector area{};    ///< The sum of 6 w c over the links. A pressure p exerts the force -p area.
  /// The area of the facets nearby over their wetted area. It is the normal, plus the slant of their
  /// staircase.
  FloatVector pressure_direction{};

  /// The part of the true surface that the facet stands for.
  double wetted_area() const { return normal[0] * area[0] + normal[1] * area[1] + normal[2] * area[2]; }
};

struct FacetValues {
  Vector force{};   ///< For an opening or a section, the first entry is the flow rate.
  double mass = 0;  ///< Only an opening or a section has it.
};

inline constexpr int values_a_facet = sizeof(FacetValues) / sizeof(double);

/// Measures the step that starts from the current state. The first launch index selects a facet.
template <int Dimensions, class Real>
struct MeasureFacets {
  LinkRules<Dimensions, Real> rules;
  const Facet* facets = nullptr;
  FacetValues* values = nullptr;
  Index storage_axes{};  ///< The storage axis for each of the grid's axes.

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    const Facet facet = facets[number[0]];
    const BoundaryCell at = rules.cells[facet.cell];
    const Neighbourhood<Dimensions, Real> around = rules.around(at);
    Arrivals<Real> arrivals{around.own(), around.stream(rules.reflections(at), rules.step.to_third_order())};
    // A wall's slip moves no mass along its links, so a section leaves it out and counts the gaps.
    rules.apply(at, around, ExtraRules<Dimensions, Real>{rules, facet.cell, facet.kind != Facet::section},
                arrivals);
    const double own = arrivals.own[mass];
    Vector force{};
    double flow = 0;
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if ((facet.links >> C::number & 1) == 0) return;
      const double arriving = arrivals.populations[C::number];
      const double leaving = rules.population(typename C::Opposite{}, arrivals.own);
      flow += arriving - leaving;
      add<-C::x>(force[0], arriving + leaving);
      add<-C::y>(force[1], arriving + leaving);
      add<-C::z>(force[2], arriving + leaving);
    });
    if (facet.kind == Facet::body) {
      const auto along = [&](int axis) {
        const int stored = storage_axes[axis];
        const double speed = stored == 0   ? arrivals.own[jx]
                             : stored == 1 ? arrivals.own[jy]
                                           : arrivals.own[jz];
        return force[stored] + (axis == facet.open_axis
                                    ? own / 3 * facet.open_area + speed * speed * facet.unpaired_area
                                    : 0);
      };
      values[number[0]] = {{along(0), along(1), along(2)}};
      return;
    }
    for_each_index<face_count>([&](auto face) {
      if (rules.walls != nullptr && (facet.links >> direction_number(face / 2, 1 - face % 2 * 2) & 1) != 0)
        flow += through_gap<face>(rules.walls[facet.cell].gaps[face], around, arrivals.own, rules.viscosity);
    });
    if (facet.kind == Facet::opening) flow += wall_flow(at, facet.port);
    const double other =
        facet.share == 0 ? own
                         : rules.step.in(rules.step.walls.upstream(at.cell, neighbour(facet.towards)), mass);
    values[number[0]] = {{facet.flow_weight * flow, 0, 0},
                         facet.mass_weight * (own + facet.share * (other - own))};
  }

 private:
  SLIPSTREAM_PORTABLE double wall_flow(const BoundaryCell& at, int port) const {
    double flow = 0;
    const Link<Real>* link = rules.links + at.first;
    for (std::uint32_t rest = at.copied | at.bounced; rest != 0; ++link) {
      if (link->port == port) flow += rules.step.walls.values[link->patch].value * link->wall_momentum;
      if (link->continues == 0) rest &= rest - 1;
    }
    return flow;
  }
};

/// Its members are in the lattice units of level 0, on the grid's axes.
struct BodySums {
  Vector force{};
  Vector moment{};
  Vector friction{};
  double mass = 0;  ///< It is weighted by the wetted area.

  SLIPSTREAM_PORTABLE static BodySums of(const Facet& facet, const FacetValues& values, double cell_size) {
    const Vector& f = values.force;
    const Vector arm{cell_size * facet.arm[0], cell_size * facet.arm[1], cell_size * facet.arm[2]};
    const double pressure = -(f[0] * facet.normal[0] + f[1] * facet.normal[1] + f[2] * facet.normal[2]);
    BodySums sums{
        f,
        {arm[1] * f[2] - arm[2] * f[1], arm[2] * f[0] - arm[0] * f[2], arm[0] * f[1] - arm[1] * f[0]},
        f,
        3 * pressure};
    for (int axis = 0; axis < 3; ++axis) sums.friction[axis] += pressure * facet.pressure_direction[axis];
    return sums;
  }

  SLIPSTREAM_PORTABLE void add(const BodySums& other) {
    for (int axis = 0; axis < 3; ++axis) {
      force[axis] += other.force[axis];
      moment[axis] += other.moment[axis];
      friction[axis] += other.friction[axis];
    }
    mass += other.mass;
  }
};

struct FlowSums {
  double flow = 0;
  double mass = 0;  ///< It is weighted by the wetted area.

  SLIPSTREAM_PORTABLE static FlowSums of(const Facet& /*facet*/, const FacetValues& values,
                                         double /*cell_size*/) {
    return {values.force[0], values.mass};
  }

  SLIPSTREAM_PORTABLE void add(const FlowSums& other) {
    flow += other.flow;
    mass += other.mass;
  }
};

/// Sums the measured values of a group of facets. The first launch index counts through those of one plane.
template <class Sums>
struct SumFacets {
  using Partial = Sums;

  const Facet* facets = nullptr;
  const FacetValues* values = nullptr;
  const std::uint32_t* plane_starts = nullptr;  ///< The group's first facet in each of the slab's planes.
  int first_plane = 0;
  double cell_size = 1;  ///< These two compare the cells with those of level 0.
  double cell_area = 1;

  SLIPSTREAM_PORTABLE Sums operator()(const Index& at) const {
    const std::uint32_t* start = plane_starts + (at[2] - first_plane);
    const std::uint32_t facet = start[0] + at[0];
    if (facet >= start[1]) return {};
    const auto& [force, mass] = values[facet];
    return Sums::of(facets[facet],
                    {{cell_area * force[0], cell_area * force[1], cell_area * force[2]}, cell_area * mass},
                    cell_size);
  }
};

}  // namespace slipstream::flow
