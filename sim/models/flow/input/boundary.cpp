#include "sim/models/flow/input/boundary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slipstream::flow {

VectorField::VectorField(const config::Value& value, int dimensions) : source(value) {
  for (const config::Value& component : value.entries(dimensions)) components.emplace_back(component);
}

bool VectorField::varies() const {
  return std::ranges::any_of(components, &config::Expression::varies);
}

VectorEvaluator::VectorEvaluator(const VectorField& field, std::uint64_t seed) {
  for (const config::Expression& component : field.components) components_.emplace_back(component, seed);
}

Point VectorEvaluator::operator()(const Point& position, std::uint64_t cell) {
  Point vector{};
  for (std::size_t axis = 0; axis < components_.size(); ++axis)
    vector[axis] = components_[axis](position, cell);
  return vector;
}

std::vector<Boundary> read_boundaries(const config::Value& table, const engine::Grid& grid) {
  // The types are in the order of Boundary::Kind.
  const std::vector<engine::FaceType> types{{"wall", {"velocity", "signal"}},
                                            {"slip", {}},
                                            {"inlet", {"velocity", "signal"}},
                                            {"outlet", {"pressure", "signal", "sponge"}}};
  std::vector<Boundary> boundaries;
  for (const engine::Face& face : engine::read_faces(table, grid, types)) {
    const double length = grid.cells[boundaries.size() / 2] * grid.spacing;
    const auto kind = static_cast<Boundary::Kind>(
        std::ranges::find(types, face.type, &engine::FaceType::name) - types.begin());
    Boundary& boundary = boundaries.emplace_back(Boundary{face, kind});
    const config::Value signal = face.table["signal"];
    if (signal.exists()) boundary.signal.emplace(signal, config::Expression::time);
    if (kind == Boundary::inlet ||
        (kind == Boundary::wall && (face.table["velocity"].exists() || signal.exists()))) {
      boundary.velocity.emplace(face.table["velocity"], grid.dimensions);
    }
    if (kind != Boundary::outlet) continue;
    boundary.pressure = face.table["pressure"].or_default(0.0).number();
    boundary.sponge = face.table["sponge"].or_default(0.0).number();
    if (boundary.sponge < 0 || boundary.sponge > length) {
      face.table["sponge"].fail(fmt::format("must be from 0 to the length of the box, {:g} m", length));
    }
  }
  return boundaries;
}

}  // namespace slipstream::flow
