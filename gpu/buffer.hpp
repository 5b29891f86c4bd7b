// Memory on a device or pinned on the host: its owner, and a view that remembers where it lives.
#pragma once

#include <cstddef>
#include <memory>

#include "gpu/device.hpp"

namespace slipstream::gpu {

class Span {
 public:
  Span() = default;
  Span(std::byte* data, std::size_t size, const Device* owner) : data_(data), size_(size), owner_(owner) {}

  std::size_t size() const { return size_; }
  /// Null for pinned memory.
  const Device* owner() const { return owner_; }
  Span part(std::size_t offset, std::size_t size) const;
  Span from(std::size_t offset) const { return part(offset, size_ - offset); }

  /// The address for a kernel on `device`. Throws Misuse if the memory is another device's.
  template <class Value>
  Value* on(const Device& device) const {
    return reinterpret_cast<Value*>(address_for(&device));
  }

  /// The address for a host thread. Throws Misuse unless the memory is pinned.
  template <class Value>
  Value* on_host() const {
    return reinterpret_cast<Value*>(address_for(nullptr));
  }

 private:
  friend class Stream;
  std::byte* address_for(const Device* user) const;

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  const Device* owner_ = nullptr;
};

/// Must outlive all queued work that uses it, and must not outlive its device. It starts uninitialised.
class Buffer {
 public:
  Buffer(Device& device, Memory memory, std::size_t bytes);

  Span span() const { return span_; }

 private:
  struct Release {
    Device* device;
    Memory memory;
    void operator()(std::byte* data) const noexcept { device->release(memory, data); }
  };

  std::unique_ptr<std::byte, Release> data_;
  Span span_;
};

}  // namespace slipstream::gpu
