#include "sim/models/flow/motion/block_motion.hpp"

namespace slipstream::flow {

CellList<SweptCell> list_swept_cells(const Domain& domain, const engine::Block& block) {
  const Box& slab = block.cells;
  const EntryFinder entry_of(domain, block);
  CellList<SweptCell> list{.planes = {slab.low[2] - 1}};
  for (int z = slab.low[2] - 1; z <= slab.high[2]; ++z) {
    const std::optional<int> plane = domain.around.problem.wrap_plane(z);
    for (const Index& cell : plane ? domain.sweep.in_plane(*plane) : std::span<const Index>()) {
      const TableCell* listed = z >= slab.low[2] && z < slab.high[2] ? domain.table.find(cell) : nullptr;
      list.cells.push_back(
          {{cell[0], cell[1], z}, listed != nullptr ? entry_of(listed - domain.table.cells.data(), z) : -1});
    }
    list.end_plane();
  }
  return list;
}

std::size_t motion_bytes(const Domain& domain, const Box& slab) {
  const Sweep& sweep = domain.sweep;
  std::size_t bytes =
      (sweep.plane_starts[slab.high[2]] - sweep.plane_starts[slab.low[2]]) *
      (sizeof(SweptCell) + (domain.around.problem.has_surface_stream() ? sizeof(WettedCell) : 0));
  for (const MovingBody* body : sweep.bodies) bytes += body->field().values().size();
  return bytes;
}

}  // namespace slipstream::flow
