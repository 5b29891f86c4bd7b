// What a flow carries, as the case file gives it: in SI units, on the grid's axes.
#pragma once

#include "sim/models/conduction/materials.hpp"
#include "sim/models/flow/input/problem.hpp"
#include "sim/models/transport/input/given.hpp"

namespace slipstream::transport {

using conduction::Condition;

/// The condition of one scalar on a body that does not conduct, on a wall, or at an opening.
struct Exchange {
  Condition::Type type = Condition::insulated;
  Given value{};
  Given coefficient{};
  bool is_default = false;  ///< The case gives none, so an opening only brings the value in.
};

struct PointSource {
  geometry::Probe place;
  Given rate;
};

/// The temperature, or a passive scalar.
struct Scalar {
  std::string name;
  std::string unit = "1";
  double capacity = 1;  ///< The fluid holds this much in a cubic metre, for each unit of the scalar.
  double diffusivity = 0;
  double turbulent_prandtl = 1;  ///< For a passive scalar, it is the turbulent Schmidt number.
  double zero = 0;               ///< The state is the distance from this value.
  double reference = 0;          ///< What an opening carries is counted from this value.
  Given initial{};
  std::optional<Given> from_frame{};  ///< It replaces all initial values, which then serve only as defaults.
  Given source{};
  std::vector<Exchange> exchanges{};  ///< There is one for each body, and then one for each boundary.
  std::vector<PointSource> points{};
  std::optional<double> mixed_within{};  ///< It counts as mixed once its variation stays below this.
};

/// What a conducting body needs beyond its MaterialRegion.
struct BodyHeat {
  Given power{};
  Given source{};
  std::optional<Given> initial{};
};

struct Problem {
  /// Throws InputError.
  Problem(const flow::Problem& flow, engine::Warnings& warnings);

  /// If there is a temperature, it is the first of `scalars`.
  bool is_temperature(std::size_t scalar) const { return has_heat && scalar == 0; }
  bool conducts(std::size_t body) const { return !parts[body + 1].is_void(); }
  bool has_conducting_body() const;
  bool is_buoyant() const { return geometry::length(gravity) * expansion != 0; }

  std::vector<Scalar> scalars;
  std::vector<Signal> signals;
  bool has_heat = false;
  Point gravity{};
  double expansion = 0;
  bool accelerates = false;
  // These two have an entry for the fluid, and then one for each body.
  std::vector<conduction::MaterialRegion> parts;
  std::vector<BodyHeat> heat;
};

/// Returns the keys that this module adds to the flow's tables, and the properties of a named fluid.
flow::Extension extend_flow(const config::Value& root);

}  // namespace slipstream::transport
