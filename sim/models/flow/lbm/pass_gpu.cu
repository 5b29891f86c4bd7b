// Chooses the tile and depth of the CUDA kernel for two flow steps. docs/development/kernels.md gives the
// tuning.
#include "gpu/cuda/waves.hpp"
#include "sim/models/flow/lbm/pass_gpu.cuh"

namespace slipstream::flow {
namespace {

template <bool Buoyant>
auto kernel_for(const Step<3, float>& step) {
  return step.to_third_order()      ? march_two_steps<Viscosity::eddy, Buoyant>
         : step.relaxation.varies() ? march_two_steps<Viscosity::sponge, Buoyant>
                                    : march_two_steps<Viscosity::constant, Buoyant>;
}

}  // namespace

void pass_on_gpu(gpu::Stream& stream, const Pass& pass) {
  const Step<3, float>& step = pass.first;
  const Index& size = step.walls.size;
  PassTile tile;
  while (tile.shared_bytes() > stream.device().max_shared_bytes()) --tile.height;
  const std::size_t most_bytes = tile.shared_bytes();
  const dim3 tiles(gpu::ceil_div(size[0], PassTile::width), gpu::ceil_div(size[1], tile.height));
  tile.height = gpu::ceil_div<int>(size[1], tiles.y);

  // Blocks that are deeper than this drift apart, and no longer find each other's rims in the cache.
  constexpr int best_depth = 86;
  static_assert(best_depth <= PassTile::max_depth);
  constexpr int start_up_planes = 6;
  const int planes = step.end_plane - step.first_plane;
  tile.depth = gpu::cuda::depth_for_full_waves(tiles.x * tiles.y, planes,
                                               gpu::cuda::multiprocessor_count(stream.device()), best_depth,
                                               start_up_planes);

  const auto kernel = step.buoyancy.acts() ? kernel_for<true>(step) : kernel_for<false>(step);
  cudaStream_t handle = gpu::cuda::activate(stream);
  gpu::cuda::allow_shared_bytes(stream, reinterpret_cast<const void*>(kernel), most_bytes);
  kernel<<<dim3(tiles.x, tiles.y, gpu::ceil_div(planes, tile.depth)), tile.threads(), tile.shared_bytes(),
           handle>>>(pass, tile);
  gpu::cuda::check_launch(stream);
}

}  // namespace slipstream::flow
