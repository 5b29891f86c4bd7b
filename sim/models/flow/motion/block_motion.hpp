// The tables of the moving bodies on one block's device, and the kernels that use them.
#pragma once

#include "gpu/launch.hpp"
#include "gpu/tables.hpp"
#include "sim/models/flow/motion/load_kernels.hpp"
#include "sim/models/flow/motion/step_kernels.hpp"
#include "sim/models/flow/slab_tables.hpp"

namespace slipstream::flow {

/// Returns a block's swept cells, with one ghost plane at each end.
CellList<SweptCell> list_swept_cells(const Domain& domain, const engine::Block& block);
/// Returns about how much device memory a BlockMotion takes.
std::size_t motion_bytes(const Domain& domain, const Box& slab);

template <int Dimensions, class Real>
class BlockMotion {
 public:
  /// `domain` must outlive this object, and have a moving body.
  BlockMotion(const Domain& domain, gpu::Device& device, const engine::Block& block,
              const gpu::View<std::uint8_t>& marks)
      : domain_(domain), slab_(block.cells), marks_(marks), tables_(device) {
    std::vector<MovingShape<Real>> shapes;
    for (const MovingBody* body : domain.sweep.bodies)
      shapes.push_back(body->shape<Real>(tables_.upload(body->field().values())));
    shapes_ = tables_.upload(shapes);
    CellList<SweptCell> list = list_swept_cells(domain, block);
    cells_ = tables_.upload(list.cells);
    planes_ = std::move(list.planes);
    plane_starts_ = tables_.upload(planes_.starts);
    if (domain.around.problem.has_surface_stream())
      wetted_.emplace(device, gpu::Memory::device, cells_in(slab_).cells() * sizeof(WettedCell));
  }

  /// `poses` are the parameters of the step of level 0 that holds the subgrid's `step`.
  Movers<Dimensions, Real> movers(const Pose<Real>* poses, std::int64_t step) const {
    return {shapes_, poses + step % (std::int64_t{1} << domain_.around.problem.subgrid().level),
            static_cast<int>(domain_.sweep.bodies.size())};
  }

  const SweptCell* cells() const { return cells_; }
  /// Returns the launch range for the swept cells of some planes.
  Box cells_in(const Box& planes) const {
    const CellRange range = planes_.range(planes.low[2], planes.high[2]);
    return {{range.first, 0, 0}, {range.first + range.count, 1, 1}};
  }

  void place(gpu::Stream& stream, const Movers<Dimensions, Real>& bodies) const {
    gpu::launch(stream, {{}, {planes_.count(), 1, 1}},
                PlaceMovers<Dimensions, Real>{bodies, cells_, marks_, domain_.around.problem.layout.size[2]});
  }

  /// The marks must be in place for these two.
  void sum_loads(const MovingLinks<Dimensions, Real>& links, const MovingBody& body,
                 const engine::PlaneReducer<BodySums>& reduce) const {
    Box range = slab_.with_range(2, slab_.high[2], slab_.low[2]);
    for (int z = slab_.low[2]; z < slab_.high[2]; ++z) {
      if (planes_.range(z, z + 1).count > 0) range = range.with_range(2, std::min(range.low[2], z), z + 1);
    }
    reduce(range, SumMoverLoads<Dimensions, Real>{loads(links, body), plane_starts_, planes_.first_plane});
  }

  gpu::Span store_loads(gpu::Stream& stream, const MovingLinks<Dimensions, Real>& links,
                        const MovingBody& body) const {
    MoverLoads<Dimensions, Real> without_buoyancy = loads(links, body);
    without_buoyancy.buoyancy = {};
    const gpu::Span values = wetted_.value().span();
    gpu::launch(stream, cells_in(slab_),
                StoreMoverLoads<Dimensions, Real>{without_buoyancy, values.on<WettedCell>(stream.device()),
                                                  cells_in(slab_).low[0]});
    return values;
  }

 private:
  MoverLoads<Dimensions, Real> loads(const MovingLinks<Dimensions, Real>& links,
                                     const MovingBody& body) const {
    const Problem& problem = domain_.around.problem;
    const std::vector<const MovingBody*>& all = domain_.sweep.bodies;
    // A duct holds the fluid's weight, but its solid cells say nothing about that.
    const double share =
        body.mover.body.is_duct ? 0 : problem.grid.spacing / (3 * body.lattice().units.pressure);
    return {links, cells_, static_cast<int>(std::ranges::find(all, &body) - all.begin()),
            problem.layout.to_grid(Index{0, 1, 2}), -share * problem.hydrostatic_gradient};
  }

  const Domain& domain_;
  Box slab_;
  gpu::View<std::uint8_t> marks_;
  gpu::Tables tables_;
  const MovingShape<Real>* shapes_ = nullptr;
  const SweptCell* cells_ = nullptr;
  PlaneStarts planes_;
  const int* plane_starts_ = nullptr;
  std::optional<gpu::Buffer> wetted_;
};

}  // namespace slipstream::flow
