// Expressions in a case file, which may depend on parameters, position, time and noise().
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "config/data/sampled_field.hpp"
#include "config/value.hpp"

namespace slipstream::config {

using Point = std::array<double, 3>;

struct Definition;

/// A value of the case, with the parameters that it uses. It is immutable, so threads may share it.
class Expression {
 public:
  /// These flags say what an expression may depend on. `place` is x, y, z, noise() and files; `time` is t;
  /// `input` is any of the names that the caller supplies.
  enum Of : unsigned { nothing = 0, place = 1, time = 2, anything = 3, input = 4 };

  /// Throws InputError for bad syntax, a name that is not allowed, or a cycle among the parameters.
  explicit Expression(const Value& value, Of allowed = place);
  /// Reads an expression of the parameters and of `inputs`, whose names may hold any characters.
  Expression(const Value& value, const Names& inputs, bool may_use_time);
  /// Takes a field that the key `source` has led to.
  Expression(const Value& source, const SampledField& field);
  /// Reads a vector that may vary in space: a list with an entry for each component, or one file for all.
  static std::vector<Expression> components(const Value& value, int dimensions);

  const Value& source() const { return source_; }
  bool varies() const;
  bool depends_on(Of what) const;
  /// Whether it depends on this unit, directly or through parameters.
  bool uses_unit(const std::string& name) const;
  /// Whether a file gives it, or one of its parameters.
  bool uses_field() const;
  /// Whether it uses the input with this number.
  bool uses_input(std::size_t number) const;
  /// Evaluates an expression that does not vary. Throws InputError if the result is not finite.
  double constant() const;

 private:
  friend class Evaluator;
  friend class RowEvaluator;
  struct Program;

  void link(const Names& inputs);
  void note_reading() const;
  const Definition& definition() const;

  Value source_;
  std::shared_ptr<const Program> program_;
};

/// Evaluates an expression at one point after another. Each thread needs its own.
class Evaluator {
 public:
  Evaluator(const Expression& expression, std::uint64_t seed);
  Evaluator(Evaluator&& other) noexcept;
  ~Evaluator();

  /// `cell` is any number that is unique to the cell, and seeds noise(). Throws InputError if the result is
  /// not finite.
  double operator()(const Point& position, std::uint64_t cell);
  double at_time(double time);
  /// Takes a value for each of the expression's inputs. The result need not be finite.
  double of_inputs(std::span<const double> inputs, double time = 0);

 private:
  struct Machine;
  double evaluate();

  std::unique_ptr<Machine> machine_;
};

inline constexpr int time_samples = 5000;

/// Evaluates at `time_samples` times from 0 to `end`. Throws InputError if any result is not finite.
std::vector<double> sample_in_time(const Expression& expression, double end);

/// Checks the names in [parameters] and [table].
void check_names(const Value& root);
/// Checks every entry of those two, used or not.
void check_parameters(const Value& root);

}  // namespace slipstream::config
