// Runs a functor over a slab's box, on the CPU and, if nvcc compiles this file, on a GPU. A functor is
// inlined several times, since only cells near a face need checks. Which copy a cell gets depends only on the
// step and the cell's index in the whole grid. So results are bitwise identical on any split, even if the
// compiler rounds each copy differently.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <type_traits>

#include "slipstream/cell.hpp"
#include "slipstream/launch.hpp"

namespace slipstream::detail {

/// Either function may be empty. `on_cpu` is called for several parts of a box at once.
struct CellKernel {
  std::function<void(const Slab&)> on_cpu;
  std::function<void(const Slab&, CUstream_st*)> on_gpu;
};

/// `Discard`, `Keep` and `Count` say what happens to a functor's result.
struct Discard {
  template <class Functor>
  SLIPSTREAM_HOST_DEVICE static void apply(const Functor& functor, const Cell& cell, const Slab& /*slab*/,
                                           std::int64_t /*place*/) {
    functor(cell);
  }
};

struct Keep {
  template <class Functor>
  SLIPSTREAM_HOST_DEVICE static void apply(const Functor& functor, const Cell& cell, const Slab& slab,
                                           std::int64_t place) {
    slab.results[place - slab.first_result] = static_cast<double>(functor(cell));
  }
};

struct Count {
  template <class Functor>
  SLIPSTREAM_HOST_DEVICE static void apply(const Functor& functor, const Cell& cell, const Slab& slab,
                                           std::int64_t /*place*/) {
    if (!functor(cell)) return;
#ifdef __CUDA_ARCH__
    atomicAdd(slab.amended, 1ULL);
#else
    __atomic_fetch_add(slab.amended, 1, __ATOMIC_RELAXED);
#endif
  }
};

inline bool is_thin(const Slab& slab) {
  return slab.x.is_thin() || slab.y.is_thin() || slab.z.is_thin();
}

template <class Use, Near Faces, class Functor>
[[gnu::flatten, gnu::noinline]] void visit_row(const Functor& shared_functor, const Slab& slab, Index cell,
                                               int end) {
  const Functor functor = shared_functor;  // With a copy, the compiler knows that no store changes it.
  for (std::int64_t place = slab.place(cell); cell.x < end; ++cell.x, ++place)
    Use::apply(functor, Cell(slab, cell, place, Faces), slab, place);
}

template <class Use, class Functor>
void visit_on_cpu(const Functor& functor, const Slab& slab) {
  const Box& box = slab.box;
  constexpr int checked_steps = 10;
  const bool checks_all = slab.cue[step] < checked_steps;
  const int margin = std::max(slab.x.reach, 1);  // A margin of 1 or more keeps some cells checked.
  const int first = std::clamp(margin, box.low.x, box.high.x);
  const int end = std::clamp(slab.x.cells - margin, first, box.high.x);
  const auto near_faces =
      is_thin(slab) ? visit_row<Use, Near::thin, Functor> : visit_row<Use, Near::any, Functor>;
  for (int z = box.low.z; z < box.high.z; ++z) {
    for (int y = box.low.y; y < box.high.y; ++y) {
      const bool is_inner = !checks_all && slab.y.is_inner(y, y + 1) && slab.z.is_inner(z, z + 1);
      near_faces(functor, slab, {box.low.x, y, z}, is_inner ? first : end);
      if (is_inner) visit_row<Use, Near::none>(functor, slab, {first, y, z}, end);
      near_faces(functor, slab, {end, y, z}, box.high.x);
    }
  }
}

#ifdef __CUDACC__

// CUDA 12 compiles for sm_52 unless it is told otherwise.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define SLIPSTREAM_GRID_CONSTANT
#else
#define SLIPSTREAM_GRID_CONSTANT __grid_constant__
#endif

/// The cells of one CUDA thread block. A thread marches along z, and finds most neighbours in the cache.
struct Tile {
  static constexpr int width = 32;
  static constexpr int height = 8;
  static constexpr int depth = 16;
};

template <class Use, Near Faces, class Functor>
__device__ __forceinline__ void visit_column(const Functor& functor, const Slab& slab, Index cell, int end) {
#pragma unroll 1
  for (std::int64_t place = slab.place(cell); cell.z < end; ++cell.z, place += slab.plane) {
    // This stops the compiler from keeping each neighbour's offset in registers from one cell to the next.
    asm volatile("" : "+l"(place), "+r"(cell.x), "+r"(cell.y));
    Use::apply(functor, Cell(slab, cell, place, Faces), slab, place);
  }
}

template <class Use, class Functor, int Registers, Near Faces = Near::any>
__global__ void
#ifdef __maxnreg__  // CUDA has it from version 12.4 on.
__maxnreg__(Registers)
#endif
    visit_tiles(const SLIPSTREAM_GRID_CONSTANT Slab slab, unsigned tiles_x, unsigned tiles_y,
                const SLIPSTREAM_GRID_CONSTANT Functor functor) {
  const unsigned row = blockIdx.x / tiles_x;
  const Index cell{slab.box.low.x + static_cast<int>(blockIdx.x % tiles_x * Tile::width + threadIdx.x),
                   slab.box.low.y + static_cast<int>(row % tiles_y * Tile::height + threadIdx.y),
                   slab.box.low.z + static_cast<int>(row / tiles_y * Tile::depth)};
  if (cell.x >= slab.box.high.x || cell.y >= slab.box.high.y) return;
  const int end = min(cell.z + Tile::depth, slab.box.high.z);
  const int warp = cell.x & -Tile::width;
  const bool has_inner = Faces != Near::thin && slab.y.is_inner(cell.y, cell.y + 1);
  const int first = has_inner ? min(max(cell.z, slab.z.reach), end) : end;
  const int last = max(min(end, slab.z.cells - slab.z.reach), first);
  if (slab.x.is_inner(warp, warp + Tile::width)) {
    visit_column<Use, Near::none>(functor, slab, {cell.x, cell.y, first}, last);
  } else {
    visit_column<Use, Near::x>(functor, slab, {cell.x, cell.y, first}, last);
  }
  if (first == cell.z && last == end) return;
#pragma unroll 1
  for (int side = 0; side < 2; ++side)
    visit_column<Use, Faces>(functor, slab, {cell.x, cell.y, side == 0 ? cell.z : last},
                             side == 0 ? first : end);
}

/// The user's program has its own CUDA runtime, whose errors the library cannot see.
inline void check_launch() {
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
    throw std::runtime_error(std::string("cannot launch a kernel of the model: ") +
                             cudaGetErrorString(status));
}

/// Without a limit, the compiler uses so many registers that a stencil runs at half speed. This function
/// returns the kernel with the lowest limit at which the functor hardly spills to local memory.
template <class Use, class Functor>
auto leanest_kernel() {
  const auto local_bytes = [](auto kernel) {
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, kernel);
    return attributes.localSizeBytes;
  };
  const auto roomy = visit_tiles<Use, Functor, 255>;
  for (const auto kernel : {visit_tiles<Use, Functor, 32>, visit_tiles<Use, Functor, 64>}) {
    if (local_bytes(kernel) <= local_bytes(roomy) + 32) return kernel;
  }
  return roomy;
}

template <class Use, class Functor>
void visit_on_gpu(const Functor& functor, const Slab& slab, CUstream_st* stream) {
  const auto tiles = [](int cells, int tile) { return static_cast<unsigned>((cells + tile - 1) / tile); };
  const Index size = slab.box.size();
  const unsigned tiles_x = tiles(size.x, Tile::width);
  const unsigned tiles_y = tiles(size.y, Tile::height);
  static const auto leanest = leanest_kernel<Use, Functor>();
  const auto kernel = is_thin(slab) ? visit_tiles<Use, Functor, 255, Near::thin> : leanest;
  kernel<<<tiles_x * tiles_y * tiles(size.z, Tile::depth), dim3(Tile::width, Tile::height), 0, stream>>>(
      slab, tiles_x, tiles_y, functor);
  check_launch();
}

#endif

template <class Use, class Functor>
CellKernel compile(const Functor& functor) {
  CellKernel kernel{[functor](const Slab& slab) { visit_on_cpu<Use>(functor, slab); }, {}};
#ifdef __CUDACC__
  kernel.on_gpu = [functor](const Slab& slab, CUstream_st* stream) {
    visit_on_gpu<Use>(functor, slab, stream);
  };
#endif
  return kernel;
}

/// Wraps a launcher in `check_launch`, which only the program's own CUDA runtime can do.
template <class Launcher>
std::function<void(const Launch&)> checked(const Launcher& launcher) {
#ifdef __CUDACC__
  if constexpr (!std::is_null_pointer_v<Launcher>) {
    if (!std::function<void(const Launch&)>(launcher)) return nullptr;
    return [launcher](const Launch& launch) {
      launcher(launch);
      check_launch();
    };
  } else
#endif
    return launcher;
}

}  // namespace slipstream::detail
