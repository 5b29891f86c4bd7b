// Runs a functor over a box of cells on either back end.
//
// The CUDA versions are only declared here. A .cu file includes gpu/cuda/launch.cuh and instantiates them for
// its functors, so that nvcc compiles nothing but kernels.
#pragma once

#include "gpu/box.hpp"
#include "gpu/cpu/device.hpp"
#include "gpu/cpu/parallel.hpp"
#include "gpu/stream.hpp"

namespace slipstream::gpu {

#ifdef SLIPSTREAM_WITH_CUDA
inline constexpr bool with_cuda = true;
#else
inline constexpr bool with_cuda = false;
#endif

namespace cuda {
template <class Kernel>
void launch(Stream& stream, const Box& box, const Kernel& kernel);

template <class Kernel>
void reduce_planes(Stream& stream, const Box& box, const Kernel& kernel, typename Kernel::Partial* partials);
}  // namespace cuda

/// Calls `kernel(Index)` once for each cell, in no particular order.
template <class Kernel>
void launch(Stream& stream, const Box& box, const Kernel& kernel) {
  if (box.empty()) return;
  if constexpr (with_cuda) {
    if (stream.device().is_gpu()) return cuda::launch(stream, box, kernel);
  }
  cpu::enqueue(stream, [box, kernel] {
    cpu::for_each_share(box, [&](const Box& share) { for_each_cell(share, kernel); });
  });
}

/// Reduces `kernel(Index)` over each plane of the box with `Kernel::Partial::add`, and stores one result per
/// plane. The order of additions depends only on the plane's shape, so partitioning cannot change it.
template <class Kernel>
void reduce_planes(Stream& stream, const Box& box, const Kernel& kernel, Span target) {
  using Partial = typename Kernel::Partial;
  if (box.empty()) return;
  auto* partials = target.part(0, box.extent(2) * sizeof(Partial)).template on<Partial>(stream.device());
  if constexpr (with_cuda) {
    if (stream.device().is_gpu()) return cuda::reduce_planes(stream, box, kernel, partials);
  }
  cpu::enqueue(stream, [box, kernel, partials] {
    const int shares = std::min(cpu::share_count(box), box.extent(2));
    cpu::parallel_for(shares, [&](int index) {
      const Box share = box.split(2, index, shares);
      for (int z = share.low[2]; z < share.high[2]; ++z) {
        Partial partial{};
        for_each_cell(box.with_range(2, z, z + 1), [&](const Index& cell) { partial.add(kernel(cell)); });
        partials[z - box.low[2]] = partial;
      }
    });
  });
}

}  // namespace slipstream::gpu
