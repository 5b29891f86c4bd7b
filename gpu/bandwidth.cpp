#include "gpu/bandwidth.hpp"

#include <algorithm>

#include "gpu/timeline.hpp"

namespace slipstream::gpu {

double copy_rate(Device& from, Device& to, std::size_t bytes, Memory target_memory) {
  const Buffer source(from, Memory::device, bytes);
  const Buffer target(to, target_memory, bytes);
  Stream stream(from);
  stream.zero(source.span());
  stream.copy(target.span(), source.span());  // This warm-up touches the pages, which the OS maps lazily.
  stream.synchronize();
  const int batch = from.is_gpu() ? 10 : 1;
  double best = 0;
  for (int round = 0; round < 5; ++round) {
    const double start = now();
    for (int copy = 0; copy < batch; ++copy) stream.copy(target.span(), source.span());
    stream.synchronize();
    best = std::max(best, batch * static_cast<double>(bytes) / (now() - start));
  }
  return best;
}

}  // namespace slipstream::gpu
