// Measures wall time in seconds.
#pragma once

#include "gpu/timeline.hpp"

namespace slipstream::engine {

class Stopwatch {
 public:
  double seconds() const { return gpu::now() - start_; }

 private:
  double start_ = gpu::now();
};

}  // namespace slipstream::engine
