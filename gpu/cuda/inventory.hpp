// Finds the machine's GPUs, and whether each of them can be used.
#pragma once

#include <string>
#include <vector>

namespace slipstream::gpu::cuda {

struct GpuInfo {
  int ordinal = 0;
  std::string name;
  std::string uuid;
  int compute_capability = 0;  ///< It is 90 for sm_90.
  std::size_t total_bytes = 0;
  double peak_bandwidth = 0;  ///< This is the nominal memory bandwidth, in bytes per second.
  std::string missing_code;   ///< If this build has no kernels for the GPU, this says what to do.
};

struct Inventory {
  std::vector<GpuInfo> gpus;  ///< They are indexed by CUDA device number.
  std::string why_none;
  /// The machine has an NVIDIA driver, but this program cannot use it. `why_none` then includes a remedy.
  bool driver_is_unusable = false;
  std::string versions;  ///< It names the CUDA versions of the driver and of this build, for messages.
};

/// Lists the GPUs without creating a context on any of them. A missing driver is not an error.
Inventory find_gpus();

/// Returns the CUDA architectures of this build, in CMake's notation and separated by commas.
std::string compiled_architectures();

/// Returns whether kernels compiled for `architectures` run on a GPU of this compute capability.
bool has_code_for(const std::string& architectures, int compute_capability);

/// Opens a GPU to see whether it is available. Destroying the probe destroys the GPU's context, unless the
/// process has begun to use the GPU by then.
class GpuProbe {
 public:
  explicit GpuProbe(int ordinal);
  GpuProbe(const GpuProbe&) = delete;
  GpuProbe& operator=(const GpuProbe&) = delete;
  ~GpuProbe();

  int ordinal() const { return ordinal_; }
  /// Returns why the GPU cannot be opened, or an empty string if it can.
  const std::string& problem() const { return problem_; }
  std::size_t free_bytes() const { return free_bytes_; }

 private:
  int ordinal_;
  bool holds_context_ = false;
  std::string problem_;
  std::size_t free_bytes_ = 0;
};

}  // namespace slipstream::gpu::cuda
