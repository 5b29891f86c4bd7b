#include "gpu/numa.hpp"

#include <hwloc.h>
#include <hwloc/linux.h>

#include <memory>

namespace slipstream::gpu {
namespace {

using Cores = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

/// Returns the machine's topology, or null if hwloc cannot load it.
hwloc_topology_t topology() {
  static hwloc_topology* const loaded = [] {
    hwloc_topology_t made = nullptr;
    return hwloc_topology_init(&made) == 0 && hwloc_topology_load(made) == 0 ? made : nullptr;
  }();
  return loaded;
}

}  // namespace

NearDevice::NearDevice(const std::filesystem::path& device) {
  Cores allowed(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  const Cores near(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (device.empty() || hwloc_linux_read_path_as_cpumask((device / "local_cpus").c_str(), near.get()) != 0 ||
      topology() == nullptr || hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_THREAD) != 0)
    return;
  is_out_of_reach_ =
      hwloc_bitmap_iszero(near.get()) == 0 && hwloc_bitmap_intersects(near.get(), allowed.get()) == 0;
  hwloc_bitmap_and(near.get(), near.get(), allowed.get());
  // hwloc refuses an empty set, so the thread keeps its binding if none of its cores is near the device.
  if (hwloc_set_cpubind(topology(), near.get(), HWLOC_CPUBIND_THREAD) == 0) before_ = allowed.release();
}

NearDevice::~NearDevice() {
  if (before_ == nullptr) return;
  hwloc_set_cpubind(topology(), before_, HWLOC_CPUBIND_THREAD);
  hwloc_bitmap_free(before_);
}

}  // namespace slipstream::gpu
