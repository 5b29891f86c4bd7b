#include "sim/models/transport/diagnostics/columns.hpp"

#include <fmt/format.h>

#include "sim/models/transport/diagnostics/conservation.hpp"
#include "sim/models/transport/diagnostics/mixing.hpp"
#include "sim/models/transport/input/time_step.hpp"

namespace slipstream::transport {
namespace {

using engine::Totals;
using Finding = engine::AccuracyCheck::Finding;

/// The declared functions keep copies of this object.
class ScalarMonitor {
 public:
  ScalarMonitor(const Transport& transport, std::size_t number, const Reductions& reductions)
      : transport_(&transport),
        flow_(&transport.flow->problem),
        scalar_(&transport.problem.scalars[number]),
        is_heat_(transport.problem.is_temperature(number)),
        reductions_(std::make_shared<const Reductions>(reductions)),
        unit_(scalar_->capacity * transport.flow->lattice.units.flow_rate(flow_->grid.dimensions)) {}

  void declare_columns(engine::Model& model) const {
    const std::string& name = scalar_->name;
    const auto cells = reductions_->cells;
    add_value(model, "min_" + name, [=](const Totals& totals) { return totals[cells].all().min; });
    // A scalar's minimum is often next to nothing, so its drift means little.
    if (!is_heat_) model.columns.back().scale = std::numeric_limits<double>::max();
    add_value(model, "max_" + name, [=](const Totals& totals) { return totals[cells].all().max; });
    add_value(model, "box_" + name, [=](const Totals& totals) { return totals[cells].all().mean(); });
    for (const auto& [body, extent] : reductions_->bodies) {
      add_value(model, flow_->bodies[body].name + ".max_temperature",
                [own = extent](const Totals& totals) { return totals[own].max; });
      add_value(model, flow_->bodies[body].name + ".mean_temperature",
                [own = extent](const Totals& totals) { return totals[own].mean(); });
    }
    for (std::size_t probe = 0; probe < flow_->probes.size(); ++probe)
      add(model, flow_->probes[probe].name + '.' + name,
          [probes = reductions_->probes, probe](const Totals& totals) { return totals(probes, probe)[0]; });
    for (std::size_t surface = 0; surface < scalar_->exchanges.size(); ++surface)
      declare_surface(model, surface);
    auto of_section = reductions_->sections.begin();
    for (const flow::Section& section : flow_->sections)
      add_value(model, section.name + '.' + name,
                [sums = *of_section++](const Totals& totals) { return totals[sums].mean(); });
    add(
        model, flow_name("_balance"),
        [self = *this](const Totals& totals) { return self.balance(totals).first; },
        std::numeric_limits<double>::max());
    declare_movers(model);
    if (!scalar_->mixed_within) return;
    for (engine::Column& column : mixing_columns(*scalar_, cells, model.clock)) add(model, std::move(column));
    model.main_results.insert(model.main_results.begin(), {model.columns.back().name, "s"});
  }

  void declare_main_results(engine::Model& model) const {
    const std::string unit = is_heat_ ? scalar_->unit : "";
    for (const auto& [body, extent] : reductions_->bodies)
      model.main_results.push_back({flow_->bodies[body].name + ".max_temperature", unit});
    for (const geometry::Probe& probe : flow_->probes)
      model.main_results.push_back({probe.name + '.' + scalar_->name, unit});
  }

  engine::FieldSummary summarise(const Totals& totals) const {
    const Extent all = totals[reductions_->cells].all();
    engine::FieldSummary summary{
        scalar_->zero + all.min, scalar_->zero + all.max, {all.mean(), all.min, all.max}};
    for (const auto& [body, extent] : reductions_->bodies) summary.levels.push_back(totals[extent].mean());
    return summary;
  }

  Finding check_boussinesq(const Totals& totals) const {
    const Extent fluid = totals[reductions_->cells].fluid;
    const std::string fault = judge_boussinesq(transport_->problem, fluid.min, fluid.max);
    return {fault.empty() ? "" : "the fluid had " + fault, fluid.max - fluid.min};
  }

  Finding check_step(const Totals& totals) const {
    const CellSums sums = totals[reductions_->cells];
    if (!(sums.overloaded > 0.02 * sums.fluid.volume)) return {};
    return {fmt::format(
                "the step was too long for the {} in {:.0f}% of the fluid, where it changed too slowly; {}",
                scalar_->name, 100 * sums.overloaded / sums.fluid.volume,
                flow::shorter_step_by(*flow_, transport_->flow->lattice, 2)),
            sums.overloaded};
  }

  Finding check_balance(const Totals& totals) const {
    const auto [net, gross] = balance(totals);
    const Extent all = totals[reductions_->cells].all();
    // Where everything tends to one value, so little flows in the end that its balance says nothing.
    const double range = std::max(all.max - all.min, 0.0);
    if (!(std::abs(net) > 0.02 * gross) || range < 0.01 * std::max(std::abs(all.min), std::abs(all.max)) ||
        !has_supply() || totals.step == 0)
      return {};
    return {
        fmt::format("{} was still {:.0f}% of what enters or leaves, so the {} had not settled; lower "
                    "time.steady, or let the run go on longer",
                    flow_name("_balance"), 100 * std::abs(net) / (gross + std::abs(net) / 2), scalar_->name)};
  }

 private:
  std::string flow_name(const char* ending) const { return (is_heat_ ? "heat" : scalar_->name) + ending; }

  const flow::Boundary* boundary_of(std::size_t surface) const {
    return surface < flow_->bodies.size() ? nullptr : &flow_->boundaries[surface - flow_->bodies.size()];
  }

  /// Whether the case has a source, or gives a value in two places, so that something flows for good.
  bool has_supply() const {
    const auto is_given = [](const Exchange& exchange) { return exchange.type != Condition::insulated; };
    return std::ranges::count_if(scalar_->exchanges, is_given) > 1 || !scalar_->points.empty() ||
           !reductions_->bodies.empty();
  }

  void add(engine::Model& model, const std::string& name, std::function<double(const Totals&)> value,
           double scale = 0) const {
    add(model, {name, std::move(value), scale});
  }

  void add(engine::Model& model, engine::Column column) const {
    const std::string name = column.name;
    if (std::ranges::count(model.columns, name, &engine::Column::name) == 0)
      return model.columns.push_back(std::move(column));
    // A probe or a body may have the name of a face, and then keeps its column.
    const bool is_own =
        name.ends_with('.' + scalar_->name) &&
        std::ranges::count(flow_->probes, name.substr(0, name.find('.')), &geometry::Probe::name) != 0;
    if (!is_heat_ && !is_own)
      flow_->root["scalar"][scalar_->name].fail(
          fmt::format("gives a second monitor column {}; rename it", name));
  }

  /// `state(totals)` is the distance from the scalar's zero.
  template <class State>
  void add_value(engine::Model& model, const std::string& name, const State& state) const {
    add(model, name, [zero = scalar_->zero, state](const Totals& totals) { return zero + state(totals); });
  }

  double into_fluid(const SurfaceSums& sums) const {
    return unit_ * (sums.into_fluid + sums.carried + sums.inflow * (scalar_->zero - scalar_->reference));
  }

  void declare_surface(engine::Model& model, std::size_t surface) const {
    const flow::Boundary* boundary = boundary_of(surface);
    const std::string& name = boundary != nullptr ? boundary->name : flow_->bodies[surface].name;
    const auto found = reductions_->surfaces.find(surface);
    if (found == reductions_->surfaces.end()) {
      if (is_heat_ && (boundary == nullptr || !boundary->is_periodic()))
        add(model, name + ".heat_flow", [](const Totals&) { return 0.0; });
      return;
    }
    const auto sums = found->second;
    add(model, name + '.' + flow_name("_flow"),
        [self = *this, sums](const Totals& totals) { return self.into_fluid(totals[sums]); });
    if (boundary != nullptr && boundary->is_open())
      return add_value(model, name + '.' + scalar_->name,
                       [sums](const Totals& totals) { return totals[sums].mean(); });
    if (!is_heat_) return;
    add_value(model, name + ".surface_temperature",
              [sums](const Totals& totals) { return totals[sums].mean(); });
    if (!reductions_->bodies.empty() && !reductions_->bodies.contains(surface))
      add(model, name + ".heat_flow_into_solids",
          [unit = unit_, sums](const Totals& totals) { return unit * totals[sums].into_solids; });
  }

  void declare_movers(engine::Model& model) const {
    for (const flow::Mover& mover : flow_->movers) {
      if (is_heat_) add(model, mover.body.name + ".heat_flow", [](const Totals&) { return 0.0; });
    }
    // Accelerated solids do not conserve heat on their way.
    if (!flow_->movers.empty() && !(is_heat_ && transport_->problem.accelerates))
      add(model, conservation_column(flow_name(""), std::bind_front(&ScalarMonitor::take_inventory, *this)));
  }

  Inventory take_inventory(const Totals& totals) const {
    const CellSums cells = totals[reductions_->cells];
    double capacity = cells.fluid.volume;
    double content = cells.fluid.sum;
    for (const auto& [body, extent] : reductions_->bodies) {
      const double ratio = transport_->problem.parts[body + 1].material.capacity / scalar_->capacity;
      capacity += ratio * totals[extent].volume;
      content += ratio * totals[extent].sum;
    }
    const double mean = content / capacity;
    const auto [net, gross] = balance(totals);
    double gain = net / unit_;
    // Fluid that enters with the mean value leaves the mean as it is.
    for (const auto& [surface, sums] : reductions_->surfaces) gain -= mean * totals[sums].inflow;
    return {capacity, mean, std::min(mean - cells.all().min, cells.all().max - mean), gain, gross / unit_};
  }

  /// Returns all that the fluid and the solids gain, and what passes through them.
  std::pair<double, double> balance(const Totals& totals) const {
    double net = totals[reductions_->cells].sources;
    double gross = totals[reductions_->cells].gross_sources;
    const auto count = [&](const SurfaceSums& sums) {
      // The flow's own imbalance carries nothing, so the reference has no part in this.
      const double gain = sums.into_fluid + sums.into_solids + sums.carried;
      net += gain;
      gross += std::abs(gain);
    };
    for (const auto& [surface, sums] : reductions_->surfaces) {
      if (!reductions_->bodies.contains(surface)) count(totals[sums]);
    }
    if (reductions_->points) count(totals[*reductions_->points]);
    return {unit_ * net, unit_ * gross / 2};
  }

  const Transport* transport_;
  const flow::Problem* flow_;
  const Scalar* scalar_;
  bool is_heat_;
  std::shared_ptr<const Reductions> reductions_;
  double unit_;  ///< A gain of 1 in the lattice units of level 0, in watts for the temperature.
};

}  // namespace

void declare_monitor(const Transport& transport, std::size_t scalar, engine::FieldId field,
                     const Reductions& reductions, engine::Model& model) {
  const ScalarMonitor monitor(transport, scalar, reductions);
  const std::string& name = transport.problem.scalars[scalar].name;
  monitor.declare_columns(model);
  monitor.declare_main_results(model);
  model.watched.push_back({.name = name,
                           .field = field,
                           .components = {static_cast<int>(scalar)},
                           .summarise = std::bind_front(&ScalarMonitor::summarise, monitor)});
  if (transport.flow->problem.root["time"]["steady"].exists()) {
    model.accuracy_checks.push_back(
        {name + " balance", 1, std::bind_front(&ScalarMonitor::check_balance, monitor)});
  } else {
    model.accuracy_checks.push_back(
        {name + " step", 0.1, std::bind_front(&ScalarMonitor::check_step, monitor)});
  }
  if (!transport.problem.is_temperature(scalar)) return;
  engine::Warnings given;
  warn_of_boussinesq(transport.problem, transport.flow->problem, given);
  if (given.empty())
    model.accuracy_checks.push_back({"boussinesq", transport.problem.accelerates ? 1 : 0.1,
                                     std::bind_front(&ScalarMonitor::check_boussinesq, monitor)});
}

}  // namespace slipstream::transport
