#include "sim/models/transport/input/problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/case/names.hpp"
#include "sim/engine/input/frame_fields.hpp"
#include "sim/models/conduction/acceleration.hpp"
#include "sim/models/transport/scheme/kind.hpp"

namespace slipstream::transport {
namespace {

using config::Names, config::Value;

Names condition_keys() {
  return {"temperature", "heat_flux", "convection"};
}

Names conduction_keys() {
  return flow::joined(conduction::material_keys(), {"power", "source", "initial_temperature"});
}

/// Returns the first of some keys that a table has.
std::optional<Value> find_any(const Value& table, const Names& keys) {
  const auto found = std::ranges::find_if(keys, [&](const std::string& key) { return table[key].exists(); });
  return found == keys.end() ? std::nullopt : std::optional(table[*found]);
}

/// Returns the tables of the bodies, and then those of the boundaries.
std::vector<Value> surface_tables(const flow::Problem& flow) {
  std::vector<Value> tables;
  for (const geometry::Body& body : flow.bodies) tables.push_back(body.table);
  for (const flow::Boundary& boundary : flow.boundaries) tables.push_back(boundary.table);
  return tables;
}

Given read_of_place(const Value& value, double fallback = 0) {
  if (!value.exists()) return {fallback};
  const config::Expression expression(value);
  return expression.varies() ? Given{.of_place = expression} : Given{expression.constant()};
}

class Reader {
 public:
  Reader(const flow::Problem& flow, Problem& problem)
      : flow_(flow), root_(flow.root), problem_(problem), tables_(surface_tables(flow)) {}

  void read_temperature() {
    const Value heat = root_["heat"];
    heat.allow(
        {"conductivity", "heat_capacity", "expansion", "reference", "source", "points", "turbulent_prandtl"});
    Scalar& scalar = problem_.scalars.emplace_back(
        Scalar{"temperature", conduction::read_temperature_unit(root_["units"])});
    const double conductivity = property("conductivity", &conduction::Substance::conductivity, "W/m/K");
    scalar.capacity =
        flow_.density * property("heat_capacity", &conduction::Substance::heat_capacity, "J/kg/K");
    scalar.diffusivity = conductivity / scalar.capacity;
    problem_.parts.front().material = {conductivity, scalar.capacity};
    scalar.turbulent_prandtl = heat["turbulent_prandtl"].or_default(0.85).positive();
    read_start(scalar);
    scalar.initial = read_of_place(root_["initial"]["temperature"], usual_temperature(scalar));
    scalar.zero = sample(scalar.initial, geometry::bounds_of(flow_.grid)).mean();
    scalar.reference = heat["reference"].exists()
                           ? heat["reference"].number()
                           : given_at_opening(root_["flow"]["gravity"].exists(), false).value_or(scalar.zero);
    read_sources(heat, "power", scalar);
    for (std::size_t surface = 0; surface < tables_.size(); ++surface)
      scalar.exchanges.push_back(or_brought_in(read_condition(tables_[surface], scalar.zero), surface,
                                               scalar.initial, scalar.initial));
    for (std::size_t body = 0; body < flow_.bodies.size(); ++body) read_body(body);
    if (!root_["flow"]["gravity"].exists()) {
      if (heat["expansion"].exists()) heat["expansion"].number();
      return;
    }
    problem_.gravity = engine::read_point(root_["flow"]["gravity"], flow_.grid);
    if (geometry::length(problem_.gravity) > 0 || heat["expansion"].exists())
      problem_.expansion = heat["expansion"].exists()
                               ? heat["expansion"].number()
                               : property("expansion", &conduction::Substance::expansion, "1/K");
  }

  void refuse_thermal_keys(engine::Warnings& warnings) const {
    const auto refuse = [](const std::optional<Value>& key) {
      if (key)
        key->fail("needs a [heat] table, which gives the flow a temperature; add one, or remove this key");
    };
    refuse(find_any(root_["initial"], {"temperature"}));
    refuse(find_any(root_, {"units"}));
    for (const Value& table : tables_)
      refuse(find_any(table, flow::joined(flow::joined(condition_keys(), conduction_keys()), {"priority"})));
    if (const Value gravity = root_["flow"]["gravity"]; gravity.exists()) {
      engine::read_point(gravity, flow_.grid);
      warnings.push_back(
          gravity.message("acts only through buoyancy, so it has no effect without a [heat] table; for the "
                          "fluid's weight, use flow.acceleration"));
    }
  }

  void read_scalars() {
    constexpr std::size_t max_scalars = 200;
    const Names names = root_["scalar"].names(max_scalars);
    for (const Value& table : tables_) {
      if (names.empty() && table["scalars"].exists())
        table["scalars"].fail("names a scalar, but the case has none; add a [scalar.NAME] table");
      table["scalars"].allow(names);
    }
    for (const std::string& name : names) read_scalar(name);
  }

 private:
  double property(const char* key, double conduction::Substance::*member, const char* unit) const {
    const Value given = root_["heat"][key];
    if (given.exists()) return given.positive();
    const conduction::Substance* fluid = conduction::read_fluid(root_["flow"]["fluid"]);
    if (fluid == nullptr)
      given.fail(
          fmt::format(R"(is missing; add it in {}, or name the fluid, as in flow.fluid = "air")", unit));
    return fluid->*member;
  }

  /// Returns the mean temperature of the first outlet or inlet that has one, among those that count.
  std::optional<double> given_at_opening(bool outlets_count, bool inlets_count) const {
    for (const flow::Boundary& boundary : flow_.boundaries) {
      const bool counts = boundary.kind == flow::Boundary::inlet ? inlets_count : outlets_count;
      if (!boundary.is_open() || !counts || !boundary.table["temperature"].exists()) continue;
      std::vector<Signal> signals;
      const Given given = Given::read(boundary.table["temperature"], 0, signals);
      return sample(given, flow_.bounds_of(boundary.face), signals).mean();
    }
    return std::nullopt;
  }

  /// Returns the temperature at which a case starts if it gives none.
  double usual_temperature(const Scalar& scalar) const {
    if (root_["initial"]["temperature"].exists()) return 0;
    if (root_["heat"]["reference"].exists()) return root_["heat"]["reference"].number();
    if (const std::optional<double> given = given_at_opening(true, true)) return *given;
    if (scalar.from_frame) return sample(*scalar.from_frame, geometry::bounds_of(flow_.grid)).mean();
    root_["initial"]["temperature"].fail("is missing; add it, in the unit of the case's other temperatures");
  }

  Exchange read_condition(const Value& table, double zero) {
    const Value given = table.either("temperature", "heat_flux");
    if (const Value convection = table["convection"]; convection.exists()) {
      if (given.exists()) convection.fail(fmt::format("and {} are both given; keep one", given.key()));
      convection.allow({"coefficient", "ambient"});
      return {Condition::convection,
              Given::read(convection["ambient"], zero, problem_.signals),
              {.of_place = conduction::read_coefficient(convection["coefficient"])}};
    }
    if (!given.exists()) return {};
    const bool is_held = table["temperature"].exists();
    return {is_held ? Condition::temperature : Condition::flux,
            Given::read(given, is_held ? zero : 0, problem_.signals)};
  }

  /// Gives an opening its default, if it has no value.
  Exchange or_brought_in(const Exchange& given, std::size_t surface, const Given& at_inlet,
                         const Given& at_outlet) const {
    if (surface < flow_.bodies.size() || given.type != Condition::insulated) return given;
    const flow::Boundary& boundary = flow_.boundaries[surface - flow_.bodies.size()];
    if (!boundary.is_open()) return given;
    return {Condition::temperature, boundary.kind == flow::Boundary::inlet ? at_inlet : at_outlet, {}, true};
  }

  void read_body(std::size_t body) {
    const Value& table = tables_[body];
    conduction::MaterialRegion& part = problem_.parts[body + 1];
    if (table["priority"].exists()) part.priority = table["priority"].number();
    const std::optional<Value> conducting = find_any(table, conduction_keys());
    if (!conducting) return;
    if (const std::optional<Value> condition = find_any(table, condition_keys())) {
      condition->fail(
          fmt::format("is for a body that does not conduct, but {} is for one that does; keep one of them",
                      conducting->key()));
    }
    part.material = conduction::read_material(table);
    BodyHeat& heat = problem_.heat[body + 1];
    table.either("source", "power");
    heat.source = read_of_place(table["source"]);
    if (table["power"].exists()) heat.power = read_of_time(table["power"]);
    if (table["initial_temperature"].exists()) heat.initial = read_of_place(table["initial_temperature"]);
  }

  void read_start(Scalar& scalar) const {
    const engine::FrameTarget target{flow_.grid, flow_.space().periodic};
    for (const config::Expression& stored : engine::initial_from_frame(root_, scalar.name, 1, target, false))
      scalar.from_frame = Given{.of_place = stored};
  }

  Given read_of_time(const Value& value) {
    const config::Expression checked(value, config::Expression::time);
    return Given::read(checked.source(), 0, problem_.signals);
  }

  void read_sources(const Value& table, const char* amount, Scalar& scalar) {
    scalar.source = read_of_place(table["source"]);
    const Value points = table["points"];
    if (!points.exists()) return;
    for (const Value& point : points.is_table() ? std::vector{points} : points.entries()) {
      point.allow({"position", amount});
      scalar.points.push_back(
          {{"", point["position"], geometry::read_point_in_box(point["position"], flow_.grid)},
           read_of_time(point[amount])});
    }
  }

  void read_scalar(const std::string& name) {
    const Value table = root_["scalar"][name];
    if (!table.is_table())
      table.fail("belongs to a scalar; put it under [scalar.NAME], with a name of your own");
    engine::require_plain_name(table, name);
    table.allow({"diffusivity", "initial", "source", "points", "turbulent_schmidt", "mixed_within"});
    Scalar& scalar = problem_.scalars.emplace_back(Scalar{name});
    if (!table["diffusivity"].exists())
      table["diffusivity"].fail("is missing; add it in m^2/s, which may be 0");
    scalar.diffusivity = table["diffusivity"].number();
    if (scalar.diffusivity < 0) table["diffusivity"].fail("must not be negative");
    scalar.turbulent_prandtl = table["turbulent_schmidt"].or_default(0.7).positive();
    if (const Value share = table["mixed_within"]; share.exists()) {
      scalar.mixed_within = share.positive();
      if (*scalar.mixed_within >= 1) share.fail("must be below 1: it is a share of the mean, such as 0.05");
    }
    scalar.initial = read_of_place(table["initial"]);
    read_start(scalar);
    read_sources(table, "rate", scalar);
    for (std::size_t surface = 0; surface < tables_.size(); ++surface) {
      const Value value = tables_[surface]["scalars"][name];
      const Exchange given = value.exists()
                                 ? Exchange{Condition::temperature, Given::read(value, 0, problem_.signals)}
                                 : Exchange{};
      scalar.exchanges.push_back(or_brought_in(given, surface, {}, scalar.initial));
    }
  }

  const flow::Problem& flow_;
  Value root_;
  Problem& problem_;
  std::vector<Value> tables_;
};

bool choose_acceleration(const Problem& problem, const Value& time, engine::Warnings& warnings) {
  const Value key = time["accelerate"];
  // Without a given temperature, the final one depends on the heat capacities.
  const bool is_anchored =
      problem.has_heat &&
      std::ranges::any_of(problem.scalars.front().exchanges, [](const Exchange& exchange) {
        return exchange.type == Condition::temperature || exchange.type == Condition::convection;
      });
  // A resumed run goes on as it began.
  const bool is_wanted = key.exists()             ? key.flag()
                         : time["step"].earlier() ? key.earlier_reading().has_value()
                                                  : time["steady"].exists() && is_anchored;
  if (!is_wanted || !problem.has_conducting_body()) return false;
  key.note_reading("true");
  warnings.push_back((key.exists() || !time["steady"].exists() ? key : time["steady"])
                         .message(conduction::acceleration_warning));
  return true;
}

void warn_of_spinning_conductors(const Problem& problem, const flow::Problem& flow,
                                 engine::Warnings& warnings) {
  for (std::size_t body = 0; body < flow.bodies.size(); ++body) {
    if (!flow.spins[body] || !problem.conducts(body)) continue;
    const geometry::Movement& spin = flow.spins[body]->movement;
    if (std::abs(spin.rate) * spin.radius * spin.radius > problem.parts[body + 1].material.diffusivity())
      warnings.push_back(spin.key["surface_only"].message(
          "leaves the body's material at rest, so it does not carry its heat round as it turns; trust its "
          "temperature only if it is heated and cooled evenly round its axis"));
  }
}

}  // namespace

Problem::Problem(const flow::Problem& flow, engine::Warnings& warnings)
    : has_heat(flow.root["heat"].exists()), parts(flow.bodies.size() + 1), heat(parts.size()) {
  Reader reader(flow, *this);
  has_heat ? reader.read_temperature() : reader.refuse_thermal_keys(warnings);
  reader.read_scalars();
  if (!scalars.empty() && parts.size() > kind::part_mask)
    flow.root["body"].fail(
        fmt::format("has more than {} bodies, which is too many for heat or scalars; join some into a mesh",
                    kind::part_mask - 1));
  warn_of_spinning_conductors(*this, flow, warnings);
  accelerates = choose_acceleration(*this, flow.root["time"], warnings);
}

bool Problem::has_conducting_body() const {
  return !std::all_of(parts.begin() + 1, parts.end(), std::mem_fn(&conduction::MaterialRegion::is_void));
}

flow::Extension extend_flow(const config::Value& root) {
  flow::Extension extension{.flow_keys = {"fluid", "gravity"},
                            .initial_keys = {"temperature"},
                            .wall_keys = flow::joined(condition_keys(), {"scalars"}),
                            .opening_keys = {"temperature", "scalars"}};
  extension.body_keys = flow::joined(flow::joined(extension.wall_keys, conduction_keys()), {"priority"});
  extension.carries_scalars = root["heat"].exists() || root["scalar"].exists();
  extension.adds_buoyancy = root["heat"].exists() && root["flow"]["gravity"].exists();
  if (const conduction::Substance* fluid = conduction::read_fluid(root["flow"]["fluid"])) {
    extension.viscosity = fluid->viscosity;
    extension.density = fluid->density;
  }
  return extension;
}

}  // namespace slipstream::transport
