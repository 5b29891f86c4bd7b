// The flow's condition on each face of the box, as the case file gives it.
#pragma once

#include <optional>

#include "sim/engine/grid/faces.hpp"

namespace slipstream::flow {

using engine::Point;

/// A vector that may vary from place to place.
struct VectorField {
  VectorField(const config::Value& value, int dimensions);

  bool varies() const;

  config::Value source;
  std::vector<config::Expression> components;
};

/// Evaluates a VectorField. Each thread needs its own.
class VectorEvaluator {
 public:
  VectorEvaluator(const VectorField& field, std::uint64_t seed);
  Point operator()(const Point& position, std::uint64_t cell);

 private:
  std::vector<config::Evaluator> components_;
};

struct Boundary : engine::Face {
  enum Kind { wall, slip, inlet, outlet, periodic };

  Kind kind = periodic;
  std::optional<VectorField> velocity{};       ///< Only an inlet or a moving wall has a velocity.
  std::optional<config::Expression> signal{};  ///< This function of time scales the velocity or the pressure.
  double pressure = 0;
  double sponge = 0;  ///< The thickness of an outlet's sponge, in metres.

  bool bounces() const { return kind == wall || kind == inlet; }
};

/// Returns the boundaries in the order of engine::read_faces. Throws InputError.
std::vector<Boundary> read_boundaries(const config::Value& table, const engine::Grid& grid);

}  // namespace slipstream::flow
