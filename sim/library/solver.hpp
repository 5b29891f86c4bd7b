// Runs a user's declaration on one partition.
#pragma once

#include "sim/library/declaration.hpp"
#include "sim/library/kernels.hpp"

namespace slipstream::library {

/// The tallies: a Spread for each plane of each changing array and then of each column; and then, for each
/// changing array, a double for each of the probes' cells.
struct TallyPlaces {
  TallyPlaces(const detail::Declaration& declaration, std::size_t cells_of_probes)
      : planes(declaration.layout.size[2]),
        spreads(declaration.changing().size() + declaration.columns.size()),
        probe_cells(cells_of_probes) {}

  std::size_t spread(std::size_t number, int plane = 0) const {
    return (number * planes + plane) * sizeof(gpu::MinMaxSum);
  }
  std::size_t probed(std::size_t number, std::size_t cell = 0) const {
    return spread(spreads) + (number * probe_cells + cell) * sizeof(double);
  }

  std::size_t planes;
  std::size_t spreads;
  std::size_t probe_cells;
};

/// Of the device memory in which columns and fields are worked out.
std::size_t scratch_bytes(const detail::Declaration& declaration, const gpu::Box& slab);

/// `probe_cells` are those of the whole grid. The declaration must outlive the solver.
std::unique_ptr<engine::Solver> make_solver(const detail::Declaration& declaration,
                                            std::vector<ProbeCell> probe_cells, gpu::Device& device,
                                            const gpu::Box& slab);

}  // namespace slipstream::library
