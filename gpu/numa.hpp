// Keeps a thread, and so the memory that it pins or first touches, on the NUMA node of a GPU.
#pragma once

#include <filesystem>

struct hwloc_bitmap_s;

namespace slipstream::gpu {

/// Binds the calling thread to the cores near a device until destruction. It only narrows the set that the
/// launcher or batch scheduler gave, and does nothing if the system does not say which cores are near.
class NearDevice {
 public:
  /// Takes the absolute path of a PCI device's folder in sysfs, or an empty one.
  explicit NearDevice(const std::filesystem::path& device);
  NearDevice(const NearDevice&) = delete;
  NearDevice& operator=(const NearDevice&) = delete;
  ~NearDevice();

  /// Returns true if the system lists cores near the device but the thread may use none of them.
  bool is_out_of_reach() const { return is_out_of_reach_; }

 private:
  hwloc_bitmap_s* before_ = nullptr;
  bool is_out_of_reach_ = false;
};

}  // namespace slipstream::gpu
