// A surface is a list of facets, at each of which a module measures a few values. The engine averages those,
// saves the averages in checkpoints, and carries both to output streams.
#pragma once

#include "io/surface_map.hpp"
#include "sim/engine/contract/state.hpp"

namespace slipstream::engine {

struct Surface {
  std::string name;
  int components = 1;             ///< Each facet has this many doubles.
  std::vector<io::Field> fields;  ///< What a stream can show.
  /// Returns the first facet of each storage plane of a subgrid, and then their count. The model must be
  /// prepared.
  std::function<const std::vector<int>&(int subgrid)> plane_starts;
  /// Queues the measurement of a block's facets, and returns the device memory that then holds their values.
  std::function<gpu::Span(const State&)> measure;
  /// Returns a map with an output for each of `fields`. It takes the facets of one subgrid after the other.
  std::function<io::SurfaceMap()> make_map;
  bool moves = false;  ///< Its facets then stay behind in the grid, so it has no time averages.

  std::size_t facet_bytes() const { return components * sizeof(double); }
};

}  // namespace slipstream::engine
