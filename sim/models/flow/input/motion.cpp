#include "sim/models/flow/input/motion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/models/flow/boundary/link_rules.hpp"

namespace slipstream::flow {
namespace {

void require_plain_surface(const geometry::Body& body, const geometry::Movement& movement,
                           const Extension& extension) {
  const char* remedy = movement.displacement.empty()
                           ? "remove it, or add spin.surface_only = true if the body is round about its axis"
                           : "remove it";
  if (read_wall_treatment(body.table).is_modelled)
    wall_model_key(body.table)
        .fail(fmt::format("does not work on a body that moves through the grid; {}", remedy));
  for (const std::string& key : extension.body_keys) {
    if (body.table[key].exists())
      body.table[key].fail(fmt::format(
          "does not work on a body that moves through the grid, which is always insulated; {}", remedy));
  }
}

}  // namespace

void sort_bodies(Problem& problem, std::vector<geometry::Body> bodies, const Extension& extension,
                 engine::Warnings& warnings) {
  constexpr int max_number = Link<double>::no_port - 1;  // Kernels keep these numbers in a byte.
  const auto ducts = std::ranges::count(bodies, true, &geometry::Body::is_duct);
  int patch = static_cast<int>(problem.boundaries.size());
  for (geometry::Body& body : bodies) {
    std::optional<geometry::Movement> movement = geometry::read_movement(body, problem.grid, warnings);
    if (movement && movement->spins) body.middle = movement->centre;
    if (movement && std::max<std::int64_t>(patch, std::ssize(problem.movers)) > max_number)
      movement->key.fail("moves one body too many; join some into a mesh, or use repeat");
    if (!movement || movement->is_surface_only) {
      problem.bodies.push_back(std::move(body));
      problem.spins.push_back(movement ? std::optional(Spin{std::move(*movement), patch++}) : std::nullopt);
      continue;
    }
    require_plain_surface(body, *movement, extension);
    if (body.is_duct && ducts > 1)
      movement->key.fail("moves one of several ducts; join them into one mesh, or keep them all fixed");
    problem.movers.push_back({std::move(body), std::move(*movement)});
  }
}

}  // namespace slipstream::flow
