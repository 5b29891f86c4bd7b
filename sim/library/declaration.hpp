// All that a user's function has said about a model, for one case.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/library/misuse.hpp"
#include "slipstream/model.hpp"

namespace slipstream::detail {

struct Declaration : engine::ModuleInput {
  struct Variable {
    std::string name;
    std::string units;
    Storage storage = Storage::swapped;
    Element element = Element::float32;
    std::function<double(const Index&)> fill{};
    std::optional<config::Expression> expression{};  ///< Once it is settled; none if `fill` holds.
  };

  /// It has either a functor or the user's own kernels.
  struct Stage {
    std::vector<int> writes;
    CellKernel cells{};
    std::function<void(const Launch&)> on_gpu{};
    std::function<void(const Launch&)> on_cpu{};
  };

  struct Rule {
    std::string name;
    int stage = 0;
    CellKernel kernel;
  };

  struct Column {
    std::string name;
    Reduce how = Reduce::sum;
    CellKernel kernel;
  };

  struct Stop {
    std::string column;
    std::function<bool(double, double)> is_done;
  };

  /// It has either arrays or a functor.
  struct Field {
    std::string name;
    std::string units;
    std::vector<int> arrays;
    CellKernel kernel{};
  };

  /// Calls `describe`, and checks what it has declared against the case. Throws InputError and
  /// std::invalid_argument.
  Declaration(const engine::ModuleInput& input, const std::string& name,
              const std::function<void(Model&)>& describe, engine::Warnings& notes);

  /// One of the model's own, which is then no unknown key.
  config::Value key(const std::string& name);
  /// Throws InputError if it is missing.
  config::Value required_key(const std::string& name);
  /// Decides where an array's first values come from.
  void settle(Variable& variable);
  /// Calls `take` with the first value of each cell of a box, on the grid's axes and on several threads.
  void evaluate(const Variable& variable, const gpu::Box& cells,
                const std::function<void(const gpu::Index&, double)>& take) const;
  /// The arrays that stages write.
  std::vector<int> changing() const;

  config::Value table;
  engine::Warnings* warnings;  ///< Only while it is being declared.
  config::Names keys;
  std::array<bool, 3> periodic{};
  int halo = 1;
  std::optional<engine::Clock> clock;
  std::vector<config::Expression> signals;
  std::vector<Variable> variables;
  std::vector<Stage> stages;
  std::vector<Rule> rules;
  std::vector<Column> columns;
  std::vector<Stop> stops;
  std::vector<Field> fields;
};

}  // namespace slipstream::detail
