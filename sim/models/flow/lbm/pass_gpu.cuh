// The CUDA traversal that makes two flow steps in one pass.
//
// A block marches a tile along z, with a rim of two cells around it. At each plane, all threads send the
// loaded cells' populations through shared memory. The tile and its inner rim complete the first step one
// plane behind, and send again. The tile completes the second step two planes behind, and stores it.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "gpu/cuda/planes.cuh"
#include "sim/models/flow/lbm/step_gpu.cuh"

namespace slipstream::flow {

/// The tile's height is a run-time choice, so that one kernel fits every card's shared memory.
struct PassTile {
  static constexpr int width = 32;
  static constexpr int max_height = 16;
  static constexpr int max_depth = 96;
  static constexpr int pitch = width + 4;
  /// Shared memory is ordered [row][step][slot][cell]. The padding keeps a rim's column in different banks.
  static constexpr int step_stride = shared_slot(3, neighbours) * pitch;
  static constexpr int row_stride = 2 * step_stride + 2;

  /// The moments that one warp has fetched for a plane. In registers, they would crowd out the columns' sums.
  struct Fetched {
    float4 groups[2][32];
    float last[32];
  };

  int height = max_height;
  int depth = 1;

  constexpr int rows() const { return height + 4; }
  constexpr int threads() const { return pitch * rows(); }
  // Shared memory holds the relaxation times along z, two fetched planes for each warp, and the populations.
  static constexpr int relaxation_bytes = (max_depth + 32) * sizeof(float);
  constexpr int populations_at() const {
    return relaxation_bytes + gpu::ceil_div(threads(), 32) * 2 * sizeof(Fetched);
  }
  constexpr std::size_t shared_bytes() const {
    return populations_at() + rows() * row_stride * sizeof(float);
  }

  /// Returns a thread's cell, relative to the tile's corner. The tile comes first, then the rim's rows from
  /// the inside out, and then its columns. So most warps have one role.
  __device__ int2 place(int thread) const {
    if (const int row = thread / width; row < rows()) {
      const int rim = row - height;
      return {thread % width, rim < 0 ? row : rim % 2 == 0 ? -1 - rim / 2 : height + rim / 2};
    }
    const int number = thread - width * rows();
    const int ring = number < 2 * rows() ? 0 : 1;
    return {number % 2 == 0 ? -1 - ring : width + ring, number / 2 - ring * rows() - 2};
  }
};

/// A loop for `any` viscosity asks at run time which one the step has, and whether it has buoyancy.
enum class Viscosity { constant, sponge, eddy, any };

/// What a thread needs to know about its place. It is the same in every plane.
struct PassThread {
  enum Flag : unsigned {
    crossed_faces = 0xf,
    touched_walls = 0xf0,
    sends_twice = 0x100,
    writes = 0x200,
    checks_first = 0x400,  ///< The next bit is for the second step.
  };

  __device__ PassThread(const Pass& pass, const PassTile& tile, char* shared)
      : relaxations(reinterpret_cast<float*>(shared)) {
    const Step<3, float>& step = pass.first;
    const Walls<float>& walls = step.walls;
    const int2 place = tile.place(static_cast<int>(threadIdx.x));
    const int x = static_cast<int>(blockIdx.x) * PassTile::width + place.x;
    const int y = static_cast<int>(blockIdx.y) * tile.height + place.y;
    const auto source = [&](int axis, int i) {
      const int size = walls.size[axis];
      return walls.beyond(axis, i) != 0 ? (i < 0 ? 0 : size - 1) : (i + 2 * size) % size;
    };
    const Index cell{source(0, x), source(1, y), 0};
    const unsigned crossed = walls.beyond(0, x) | walls.beyond(1, y);
    const bool is_sent = place.x >= -1 && place.x <= PassTile::width && place.y >= -1 &&
                         place.y <= tile.height && x <= walls.size[0] && y <= walls.size[1];
    const bool is_needed = is_sent && (crossed & walls.faces) == 0;
    const bool is_in_tile =
        threadIdx.x < PassTile::width * tile.height && x < walls.size[0] && y < walls.size[1];
    flags = crossed | (is_sent ? sends_twice : 0) | (is_in_tile ? writes : 0);
    if (is_needed) flags |= (walls.beside(0, cell[0]) | walls.beside(1, cell[1])) << 4;
    const auto is_inner = [&](const Box& inner) { return inner.with_range(2, 0, 1).contains(cell); };
    if (is_needed && is_inner(step.stability.inner)) flags |= checks_first;
    if (is_in_tile && is_inner(pass.second.stability.inner)) flags |= checks_first << 1;
    offset = step.in.offset(cell);
    first = step.first_plane + static_cast<int>(blockIdx.z) * tile.depth;
    end = min(first + tile.depth, step.end_plane);
    side_relaxation = step.relaxation.varies() ? step.relaxation.in_plane(cell[0], cell[1]) : 0;
    const auto at = [&](int i, int j) {
      return reinterpret_cast<float*>(shared + tile.populations_at()) + (j + 2) * PassTile::row_stride + i +
             2;
    };
    fetched =
        reinterpret_cast<PassTile::Fetched*>(shared + PassTile::relaxation_bytes) + threadIdx.x / 32 * 2;
    own = at(place.x, place.y);
    // Beyond a slip wall, a thread repeats the first step of the last cell, by reading at that cell's place.
    stand_in = !is_needed ? at(0, 0)
                          : at(place.x + ((crossed & both_faces(0)) != 0 ? cell[0] - x : 0),
                               place.y + ((crossed & both_faces(1)) != 0 ? cell[1] - y : 0));
  }

  __device__ float& relaxation(int z) const { return relaxations[z - first + 4]; }

  float* relaxations;
  PassTile::Fetched* fetched;
  float* own;
  const float* stand_in;
  unsigned flags;
  unsigned offset;
  int first;
  int end;
  float side_relaxation;
};

/// One thread's march. Each warp runs a loop that is compiled for the number of steps that it `Completes`,
/// and for whether it `MeetsFaces`. A loop that `Amends` applies the guards. Any other only looks for suspect
/// cells.
template <Viscosity Has, bool Buoyant, int Completes, bool MeetsFaces, bool Amends>
class PassMarch {
 public:
  __device__ PassMarch(const Pass& pass, const PassThread& thread) : pass_(pass), thread_(thread) {}

  /// Returns whether a cell was suspect.
  __device__ __forceinline__ bool run() {
    // Fetching only one plane ahead would lose a fifth of the speed.
    fetch(thread_.first - 2);
    fetch(thread_.first - 1);
#pragma unroll 1
    for (int z = thread_.first - 2; z < thread_.end + 2; ++z) advance(z);
    return is_alarmed_;
  }

 private:
  using Vertical = std::array<float, 3>;

  /// Warps meet at the barrier from different loops.
  __device__ static void synchronize() {
    asm volatile("bar.sync 0;" ::: "memory");
  }

  /// Starts to copy the thread's cell of plane z to shared memory. Planes alternate between two buffers.
  __device__ __forceinline__ void fetch(int z) const {
    if (z < thread_.end + 2) {
      const gpu::View<const float>& in = pass_.first.in;
      const float* plane = gpu::cuda::plane(in, z);
      const float4* group = reinterpret_cast<const float4*>(plane) + thread_.offset;
      const std::size_t stride = static_cast<unsigned>(in.strides.component);
      PassTile::Fetched& target = thread_.fetched[z & 1];
      const unsigned lane = threadIdx.x % 32;
      __pipeline_memcpy_async(&target.groups[0][lane], group, sizeof(float4));
      __pipeline_memcpy_async(&target.groups[1][lane], group + stride, sizeof(float4));
      __pipeline_memcpy_async(&target.last[lane], plane + 8 * stride + thread_.offset, sizeof(float));
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ Moments<float> take_fetched(int z) const {
    __pipeline_wait_prior(1);
    const PassTile::Fetched& source = thread_.fetched[z & 1];
    const unsigned lane = threadIdx.x % 32;
    const float4 a = source.groups[0][lane];
    const float4 b = source.groups[1][lane];
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, source.last[lane]}};
  }

  /// Finds the cell from the offset, where rare code needs it. The empty asm keeps that out of the loop.
  __device__ __forceinline__ Index cell_at(int z) const {
    unsigned offset = thread_.offset;
    asm volatile("" : "+r"(offset));
    const auto row = static_cast<unsigned>(pass_.first.in.strides.row);
    return {static_cast<int>(offset % row), static_cast<int>(offset / row), z};
  }

  __device__ __forceinline__ bool has(unsigned flag) const {
    return (thread_.flags & flag) != 0;
  }

  __device__ __forceinline__ bool is_buoyant() const {
    return Has == Viscosity::any ? pass_.first.buoyancy.acts() : Buoyant;
  }

  /// Whether the tile needs the first step of plane z.
  __device__ __forceinline__ bool is_needed(int z) const {
    return z >= thread_.first - 1 && z <= thread_.end && pass_.first.walls.beyond(2, z) == 0;
  }
  __device__ __forceinline__ bool is_own(int z) const {
    return z >= thread_.first && z < thread_.end;
  }

  /// Takes in plane z, and stores the pass's result for the plane two below it.
  __device__ __forceinline__ void advance(int z) {
    Vertical vertical = send(take_fetched(z), 0);
    fetch(z + 2);
    if (Completes >= 1 && is_buoyant()) {
      temperatures_ = {__ldg(gpu::cuda::plane(pass_.first.buoyancy.temperature, z) + thread_.offset),
                       temperatures_[0], temperatures_[1]};
    }
    synchronize();
    Moments<float> between;
    if constexpr (Completes >= 1) {
      between =
          receive<0>(early_, z, MeetsFaces || Completes == 1 ? thread_.stand_in : thread_.own, vertical);
      check<0>(between, z - 1);
      vertical = send(between, 1);
    }
    synchronize();  // Each step has one buffer, which the other step's barrier guards.
    if constexpr (Completes == 2) {
      if (Amends && !has(PassThread::writes)) return;
      Moments<float> result = receive<1>(late_, z - 1, thread_.own + PassTile::step_stride, vertical);
      if (is_own(z - 2) && has(PassThread::writes)) {
        check<1>(result, z - 2);
        const gpu::View<float>& out = pass_.second.out;
        store_moments<3>(result, gpu::cuda::stored_plane(out, z - 2),
                         static_cast<unsigned>(out.strides.component), thread_.offset);
      }
      if constexpr (Amends) before_ = between;
    }
  }

  /// Returns the three populations that stay in the column.
  __device__ __forceinline__ Vertical send(Moments<float> m, int step) const {
    if (MeetsFaces && has(PassThread::crossed_faces)) {
      unsigned flags = thread_.flags;
      asm volatile("" : "+r"(flags));  // This keeps the branch, and its conditions out of the registers.
      pass_.first.walls.extend(m, flags & PassThread::crossed_faces);
    }
    Vertical vertical;
    const bool to_third_order = Has == Viscosity::any ? pass_.first.to_third_order() : Has == Viscosity::eddy;
    for_each_population<3>(m, to_third_order, [&](auto c, float f) {
      using C = decltype(c);
      constexpr int slot = shared_slot(3, C::number);
      if constexpr (C::x == 0 && C::y == 0) {
        vertical[C::z + 1] = f;
      } else {
        thread_.own[step * PassTile::step_stride + slot * PassTile::pitch] = f;
      }
    });
    return vertical;
  }

  /// Takes in plane z of a step, and returns the step's result for the plane below.
  template <int Number>
  __device__ __forceinline__ Moments<float> receive(Column<3, float>& column, int z, const float* exchange,
                                                    const Vertical& vertical) const {
    const Step<3, float>& step = Number == 0 ? pass_.first : pass_.second;
    // The population with direction `c` of the cell that lies `back` links upstream.
    const auto upstream = [&](auto c, int back) {
      using C = decltype(c);
      constexpr int slot = shared_slot(3, C::number);
      if constexpr (C::x == 0 && C::y == 0) {
        return vertical[C::z + 1];
      } else {
        return exchange[slot * PassTile::pitch - back * (C::y * PassTile::row_stride + C::x)];
      }
    };
    const bool is_at_end = MeetsFaces && (z <= 0 || z >= step.walls.size[2] - 1);
    const Sums<float> below = column.advance([&](auto c) { return upstream(c, 1); },
                                             [&](Layer<float>& rising, Layer<float>& falling) {
                                               if (is_at_end) step.walls.close(z, rising, falling);
                                             });
    if (MeetsFaces && (is_at_end || has(PassThread::touched_walls)) &&
        (Number == 0 ? is_needed(z) : is_own(z))) {
      unsigned flags = thread_.flags;
      asm volatile("" : "+r"(flags));
      step.walls.template bounce<3>(
          column.sums, (flags & PassThread::touched_walls) >> 4 | step.walls.beside(2, z),
          [&] { return cell_at(z); }, [&](auto c) { return upstream(c, 0); });
    }
    const bool varies = Has == Viscosity::any ? step.relaxation.varies() : Has != Viscosity::constant;
    Moments<float> result = collide<3>(below, pass_.first.collision, varies,
                                       [&] { return thread_.side_relaxation + thread_.relaxation(z - 1); });
    if (is_buoyant()) pass_.first.buoyancy.template push<3>(result, temperatures_[1 + Number]);
    return result;
  }

  template <int Number>
  __device__ __forceinline__ void check(Moments<float>& m, int z) {
    const StabilityCheck<3, float>& stability = (Number == 0 ? pass_.first : pass_.second).stability;
    if (__builtin_expect(!pass_.first.stability.suspect(m), 1)) return;
    if (!has(PassThread::checks_first << Number) || z < max(thread_.first - 1, stability.inner.low[2]) ||
        z >= min(thread_.end + 1, stability.inner.high[2]))
      return;
    const gpu::View<const std::uint8_t>& marks = pass_.first.stability.marks;
    if (marks.data != nullptr &&
        (__ldg(gpu::cuda::stored_plane(marks, z) + thread_.offset) & stability.skipped_marks) != 0)
      return;
    if constexpr (Amends) {
      stability.amend(m, Number == 0 ? load_moments<3>(pass_.first.in, cell_at(z)) : before_, cell_at(z),
                      has(PassThread::writes) && is_own(z));
    } else {
      is_alarmed_ = true;
    }
  }

  const Pass& pass_;
  const PassThread thread_;
  Column<3, float> early_;
  Column<3, float> late_;
  std::array<float, 3> temperatures_{};  ///< Those of the newest plane and of the two below it.
  bool is_alarmed_ = false;
  Moments<float> before_;  ///< A loop that amends keeps the state from which the second step starts.
};

/// Repeats a block's whole march with the guards. It is a call, so that it takes no registers from the
/// others.
inline __device__ __noinline__ void march_with_guards(const Pass& pass, const PassTile& tile) {
  extern __shared__ float4 pass_memory[];
  char* shared = reinterpret_cast<char*>(pass_memory);
  PassMarch<Viscosity::any, true, 2, true, true>(pass, PassThread(pass, tile, shared)).run();
}

template <Viscosity Has, bool Buoyant>
__global__ void __launch_bounds__(PassTile{}.threads(), 1)
    march_two_steps(const __grid_constant__ Pass pass, const __grid_constant__ PassTile tile) {
  extern __shared__ float4 pass_memory[];
  char* shared = reinterpret_cast<char*>(pass_memory);
  const Step<3, float>& step = pass.first;
  const Walls<float>& walls = step.walls;
  const PassThread thread(pass, tile, shared);
  if (Has != Viscosity::constant) {
    for (int z = thread.first - 4 + static_cast<int>(threadIdx.x); z < thread.end + 2; z += tile.threads())
      thread.relaxation(z) = step.relaxation.along[2][max(-1, min(z, walls.size[2]))];
  }

  // The faces along z need no care where the sparse kernel recomputes them.
  const auto meets_face = [&](int z) { return walls.beyond(2, z) != 0; };
  const bool meets_end = (meets_face(thread.first - 2) && step.stability.inner.low[2] <= 0) ||
                         (meets_face(thread.end + 1) && step.stability.inner.high[2] >= walls.size[2]);
  const int warp_start = static_cast<int>(threadIdx.x) / 32 * 32;
  const unsigned lanes = ~0U >> max(0, warp_start + 32 - tile.threads());
  const auto any_lane = [&](unsigned flags) { return __any_sync(lanes, (thread.flags & flags) != 0); };
  const bool meets_faces = any_lane(PassThread::crossed_faces | PassThread::touched_walls) || meets_end;
  bool is_alarmed = false;
  if (!any_lane(PassThread::sends_twice)) {
    PassMarch<Has, Buoyant, 0, true, false>(pass, thread).run();
  } else if (!any_lane(PassThread::writes)) {
    is_alarmed = meets_faces ? PassMarch<Has, Buoyant, 1, true, false>(pass, thread).run()
                             : PassMarch<Has, Buoyant, 1, false, false>(pass, thread).run();
  } else {
    is_alarmed = meets_faces ? PassMarch<Has, Buoyant, 2, true, false>(pass, thread).run()
                             : PassMarch<Has, Buoyant, 2, false, false>(pass, thread).run();
  }
  if (__syncthreads_or(is_alarmed)) march_with_guards(pass, tile);
}

}  // namespace slipstream::flow
