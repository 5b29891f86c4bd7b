// The functions of slipstream::Model, which fill in a declaration.
#include <fmt/format.h>

#include "io/files/output_folder.hpp"
#include "sim/geometry/probes.hpp"
#include "sim/library/declaration.hpp"

namespace slipstream {
namespace {

using detail::Declaration;
using detail::require;

/// Names must be plain, because they go into the monitor's header and into files.
template <class Named>
void require_new_name(const std::string& name, const std::vector<Named>& others) {
  require(io::is_plain_name(name) && name.front() != '-',
          fmt::format("the name \"{}\" must be up to 64 letters, digits, _ and -", name));
  require(std::ranges::count(others, name, &Named::name) == 0,
          fmt::format("the name \"{}\" is given twice", name));
}

std::vector<int> numbers_of(const std::vector<AnyArray>& arrays, const Declaration& declaration) {
  std::vector<int> numbers;
  for (const AnyArray& array : arrays) {
    require(array.number >= 0 && array.number < std::ssize(declaration.variables),
            "an array must come from this model");
    require(std::ranges::count(numbers, array.number) == 0, "a list must name each array once");
    numbers.push_back(array.number);
  }
  require(!numbers.empty(), "a list of arrays must not be empty");
  return numbers;
}

Point to_point(const engine::Point& point) {
  return {point[0], point[1], point[2]};
}

}  // namespace

int Model::dimensions() const {
  return declaration_->grid.dimensions;
}

Index Model::cells() const {
  const gpu::Index& size = declaration_->grid.cells;
  return {size[0], size[1], size[2]};
}

double Model::spacing() const {
  return declaration_->grid.spacing;
}

Point Model::centre(const Index& cell) const {
  return to_point(declaration_->grid.centre({cell.x, cell.y, cell.z}));
}

bool Model::is_periodic(int axis) const {
  return declaration_->periodic.at(axis);
}

bool Model::has(const std::string& key) {
  return declaration_->key(key).exists();
}

int Model::choice(const std::string& key, const std::vector<std::string>& words) {
  return declaration_->required_key(key).choice(words);
}

double Model::number(const std::string& key) {
  return declaration_->required_key(key).number();
}

double Model::number(const std::string& key, double otherwise) {
  return declaration_->key(key).or_default(otherwise).number();
}

Point Model::point(const std::string& key) {
  return to_point(engine::read_point(declaration_->required_key(key), declaration_->grid));
}

Index Model::cell(const std::string& key) {
  const engine::Grid& grid = declaration_->grid;
  const engine::Point point = geometry::read_point_in_box(declaration_->required_key(key), grid);
  const auto along = [&](int axis) {
    constexpr double rounding = 1e-7;  // A point on a cell's face goes to the upper cell.
    return std::clamp(static_cast<int>((point[axis] - grid.origin[axis]) / grid.spacing + rounding), 0,
                      grid.cells[axis] - 1);
  };
  return {along(0), along(1), along(2)};
}

std::filesystem::path Model::path(const std::string& key) {
  std::filesystem::path file = declaration_->required_key(key).path();
  if (!std::filesystem::exists(file))
    refuse(key, fmt::format("names {}, which does not exist", file.string()));
  return file;
}

Signal Model::signal(const std::string& key) {
  std::vector<config::Expression>& signals = declaration_->signals;
  require(signals.size() < detail::most_signals,
          fmt::format("a model has {} signals at most", detail::most_signals));
  signals.emplace_back(declaration_->required_key(key), config::Expression::time);
  return {static_cast<int>(signals.size()) - 1};
}

void Model::refuse(const std::string& key, const std::string& problem) const {
  declaration_->table[key].fail(problem);
}

AnyArray Model::add_array(const std::string& name, const std::string& units, Storage storage,
                          detail::Element element) {
  std::vector<Declaration::Variable>& variables = declaration_->variables;
  require(variables.size() < detail::most_arrays,
          fmt::format("a model has {} arrays at most", detail::most_arrays));
  require_new_name(name, declaration_->fields);
  const auto number = static_cast<int>(variables.size());
  variables.push_back({name, units, storage, element});
  declaration_->fields.push_back({name, units, {number}});
  return {number};
}

void Model::fill(AnyArray array, std::function<double(const Index&)> value) {
  Declaration::Variable& variable = declaration_->variables[numbers_of({array}, *declaration_)[0]];
  require(!variable.expression, "`fill` must come before `largest`");
  variable.fill = std::move(value);
}

double Model::largest(AnyArray array) {
  Declaration::Variable& variable = declaration_->variables[numbers_of({array}, *declaration_)[0]];
  declaration_->settle(variable);
  if (variable.expression && !variable.expression->varies()) return std::abs(variable.expression->constant());
  gpu::Word max = 0;  // Non-negative doubles sort in the same order as their bit patterns.
  declaration_->evaluate(variable, declaration_->grid.box(), [&](const gpu::Index& /*cell*/, double value) {
    gpu::atomic_max(max, std::bit_cast<gpu::Word>(std::abs(value)));
  });
  return std::bit_cast<double>(max);
}

void Model::halo(int width) {
  constexpr int widest = 64;
  require(width >= 1 && width <= widest, fmt::format("a halo is 1 to {} cells wide", widest));
  declaration_->halo = width;
}

double Model::time_step(double stable) {
  const config::Value time = declaration_->root["time"];
  require(!declaration_->clock, "`time_step(stable)` may be called once, and before `time_step()`");
  if (!(stable > 0 && std::isfinite(stable)))
    declaration_->table.fail(fmt::format("gives {} s for the longest stable step; check its values", stable));
  declaration_->clock = engine::read_stable_clock(time, stable, 0.9, *declaration_->warnings);
  return declaration_->clock->time_step;
}

double Model::time_step() {
  if (!declaration_->clock)
    declaration_->clock = engine::read_clock(declaration_->root["time"], 1, *declaration_->warnings);
  return declaration_->clock->time_step;
}

void Model::add_stage(const std::vector<AnyArray>& writes, detail::CellKernel kernel) {
  declaration_->stages.push_back({numbers_of(writes, *declaration_), std::move(kernel)});
}

void Model::add_kernel(const std::vector<AnyArray>& writes, std::function<void(const Launch&)> on_gpu,
                       std::function<void(const Launch&)> on_cpu) {
  require(on_gpu || on_cpu, "a kernel needs a function for the GPU or for the CPU");
  declaration_->stages.push_back(
      {numbers_of(writes, *declaration_), {}, std::move(on_gpu), std::move(on_cpu)});
}

void Model::add_rule(const std::string& name, detail::CellKernel kernel) {
  require(!declaration_->stages.empty(), "`amend` must follow a stage");
  require_new_name(name, declaration_->rules);
  declaration_->rules.push_back({name, static_cast<int>(declaration_->stages.size()) - 1, std::move(kernel)});
}

void Model::add_column(const std::string& name, Reduce how, detail::CellKernel kernel) {
  require_new_name(name, declaration_->columns);
  declaration_->columns.push_back({name, how, std::move(kernel)});
}

void Model::stop_when(const std::string& column, std::function<bool(double, double)> is_done) {
  declaration_->stops.push_back({column, std::move(is_done)});
}

void Model::add_field(const std::string& name, const std::string& units, detail::CellKernel kernel) {
  require_new_name(name, declaration_->fields);
  declaration_->fields.push_back({name, units, {}, std::move(kernel)});
}

void Model::vector_field(const std::string& name, const std::vector<AnyArray>& components) {
  require_new_name(name, declaration_->fields);
  require(components.size() == 2 || components.size() == 3, "a vector has 2 or 3 components");
  const std::vector<int> arrays = numbers_of(components, *declaration_);
  declaration_->fields.push_back({name, declaration_->variables[arrays[0]].units, arrays});
}

}  // namespace slipstream
