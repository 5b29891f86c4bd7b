// Keeps a thread, and so the memory that it pins or first touches, on the NUMA node of a GPU.
#pragma once

#include <filesystem>

struct hwloc_bitmap_s;

namespace slipstream::gpu {

/// Binds the calling thread while it lives. It only ever narrows the cores that a launcher or a queue has
/// given, and does nothing where the system does not say which are near.
class NearDevice {
 public:
  /// Takes the absolute path of a PCI device's folder in sysfs, or an empty one.
  explicit NearDevice(const std::filesystem::path& device);
  NearDevice(const NearDevice&) = delete;
  NearDevice& operator=(const NearDevice&) = delete;
  ~NearDevice();

  /// Whether the system names cores near the device, and the thread may use none of them.
  bool is_out_of_reach() const { return is_out_of_reach_; }

 private:
  hwloc_bitmap_s* before_ = nullptr;
  bool is_out_of_reach_ = false;
};

}  // namespace slipstream::gpu
