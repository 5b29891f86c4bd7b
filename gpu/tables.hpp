// Constant arrays that a kernel reads.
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
  const Value* upload(const std::vector<Value>& values) {
    const Buffer pinned(*device_, Memory::pinned, values.size() * sizeof(Value));
    std::ranges::copy(values, pinned.span().on_host<Value>());
    const Span table = buffers_.emplace_back(*device_, Memory::device, pinned.span().size()).span();
    Stream stream(*device_);
    stream.copy(table, pinned.span());
    stream.synchronize();
    return table.on<Value>(*device_);
  }

 private:
  Device* device_;
  std::vector<Buffer> buffers_;
};

}  // namespace slipstream::gpu
