// The CPU back end: each stream is a thread with a queue, and kernels share the host's cores.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "gpu/stream.hpp"

namespace slipstream::gpu::cpu {

/// Faults of real machines that tests can inject into a CPU device.
struct Faults {
  /// Each queued task first sleeps for a random time up to this.
  std::chrono::microseconds max_delay{0};
  unsigned seed = 0;
  /// Copies to a peer report success and deliver garbage.
  bool garbled_peer_copies = false;
  /// If set, the device reports this in place of the host's available memory.
  std::optional<std::size_t> free_bytes{};
};

std::unique_ptr<Device> open_device(const Faults& faults = {});

/// Queues a task on a stream of a CPU device. As on a GPU, a failure is sticky: once a task has thrown,
/// the stream runs no more of them, and whatever waits on it fails in the same way.
void enqueue(Stream& stream, std::function<void()> task);

}  // namespace slipstream::gpu::cpu
