// Device memory and pinned host memory: Buffer owns it, and Span is a view that knows its device.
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
  /// Returns null for pinned memory.
  const Device* owner() const { return owner_; }
  Span part(std::size_t offset, std::size_t size) const;
  Span from(std::size_t offset) const { return part(offset, size_ - offset); }

  /// Returns the address for a kernel on `device`. Throws Misuse if another device owns the memory.
  template <class Value>
  Value* on(const Device& device) const {
    return reinterpret_cast<Value*>(address_for(&device));
  }

  /// Returns the address for a host thread. Throws Misuse unless the memory is pinned.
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

/// A buffer must outlive all queued work that uses it, but not its device. It starts uninitialised.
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
