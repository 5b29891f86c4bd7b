// Traces the bodies of a picture in 3D on the host.
#pragma once

#include "io/render/ray_hit.hpp"
#include "io/render/scene.hpp"
#include "io/threads/thread_pool.hpp"

namespace slipstream::io {

/// Returns a hit for each ray, row by row from the bottom. Its value is 1 if the solid is opaque, or else 0.
/// It leaves out the solids that move.
std::vector<RayHit> trace_solids(const Scene& scene, ThreadPool& pool);

/// Adds the solids that move to such an image, on the calling thread.
void trace_moving_solids(const Scene& scene, std::int64_t step, std::vector<RayHit>& image);

}  // namespace slipstream::io
