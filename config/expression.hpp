// Numbers and expressions of the parameters, of position, of time and of noise().
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "config/value.hpp"

namespace slipstream::config {

using Point = std::array<double, 3>;

/// A value of the case, with the parameters that it uses. It is immutable, so threads may share it.
class Expression {
 public:
  /// What it may vary with. `place` is x, y, z and noise(); `time` is t.
  enum Of : unsigned { nothing = 0, place = 1, time = 2, anything = 3 };

  /// Throws InputError for bad syntax, a name that it may not use, or parameters that go round in a circle.
  explicit Expression(const Value& value, Of allowed = place);

  const Value& source() const { return source_; }
  bool varies() const;
  /// Of one that does not vary. Throws InputError if it is not finite.
  double constant() const;

 private:
  friend class Evaluator;
  struct Program;

  Value source_;
  std::shared_ptr<const Program> program_;
};

/// Evaluates an expression at many cells. Each thread needs its own.
class Evaluator {
 public:
  Evaluator(const Expression& expression, std::uint64_t seed);
  Evaluator(Evaluator&& other) noexcept;
  ~Evaluator();

  /// `cell` is any number that tells this cell from the others; noise() depends on it.
  /// Throws InputError if the result is not finite.
  double operator()(const Point& position, std::uint64_t cell);
  double at_time(double time);

 private:
  struct Machine;
  std::unique_ptr<Machine> machine_;
};

inline constexpr int time_samples = 5000;

/// At so many times from 0 to `end`. Throws InputError if it is not finite at one of them.
std::vector<double> sample_in_time(const Expression& expression, double end);

/// Checks every entry of [parameters], used or not.
void check_parameters(const Value& root);

}  // namespace slipstream::config
