// Arrays that the host makes for a kernel.
#pragma once

#include <algorithm>
#include <vector>

#include "gpu/stream.hpp"

namespace slipstream::gpu {

/// Owns the arrays that it has uploaded. Uploading blocks, so use it only during set-up.
class Tables {
 public:
  explicit Tables(Device& device) : device_(&device) {}

  /// Returns the address on the device, or null if `values` is empty.
  template <class Value>
  Value* upload(const std::vector<Value>& values) {
    // Pinning memory takes longer than copying it, so a long table goes through a short buffer.
    constexpr std::size_t max_part = (std::size_t{8} << 20U) / sizeof(Value);
    const Buffer pinned(*device_, Memory::pinned, std::min(values.size(), max_part) * sizeof(Value));
    const Span table = buffers_.emplace_back(*device_, Memory::device, values.size() * sizeof(Value)).span();
    Stream stream(*device_);
    for (std::size_t first = 0; first < values.size(); first += max_part) {
      const std::size_t count = std::min(max_part, values.size() - first);
      std::copy_n(values.data() + first, count, pinned.span().on_host<Value>());
      stream.copy(table.part(first * sizeof(Value), count * sizeof(Value)),
                  pinned.span().part(0, count * sizeof(Value)));
      stream.synchronize();
    }
    return table.on<Value>(*device_);
  }

 private:
  Device* device_;
  std::vector<Buffer> buffers_;
};

}  // namespace slipstream::gpu
