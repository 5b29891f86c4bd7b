// The part of a face that an inlet or an outlet really covers, once patches and bodies are taken into
// account.
#pragma once

#include "sim/models/flow/boundary/surroundings.hpp"

namespace slipstream::flow {

struct Opening {
  /// Returns a cell's index in `cells`, if it belongs to the opening.
  std::optional<std::size_t> find(const Index& cell) const;

  std::vector<Index> cells{};    ///< The fluid cells, on the grid's axes and in a frame's order.
  double area = 0;               ///< It is measured on the true shapes, and not by counting cells.
  double flow_rate = 0;          ///< What an inlet must bring in, before its signal scales it.
  bool has_ragged_edge = false;  ///< Whether a body or a patch's edge passes through some of its cells.
};

/// Returns an entry for each of the problem's boundaries. Throws InputError for a patch without a fluid cell.
std::vector<Opening> find_openings(const Surroundings& around);

/// Whether all cells of an opening are linked to each other along the face.
bool is_connected(const Opening& opening, const Surroundings& around);

}  // namespace slipstream::flow
