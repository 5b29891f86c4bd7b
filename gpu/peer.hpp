// Finds out whether direct copies between two devices can be trusted.
#pragma once

#include "gpu/buffer.hpp"
#include "gpu/stream.hpp"

namespace slipstream::gpu {

enum class PeerCopies { work, unavailable, corrupt };

/// Enables copies from `from` to `to`, and sends a pattern across: on some hosts a peer copy reports success
/// and delivers garbage.
PeerCopies test_peer_copies(Device& from, Device& to);

/// A known pattern on one device, and room for it on an enabled peer or on the same device.
class PatternCopy {
 public:
  PatternCopy(Device& from, Device& to, std::size_t bytes);

  /// Copies the pattern across, and returns the seconds that this took.
  double send();
  /// Returns whether the pattern arrived unchanged, and clears the target for the next `send`.
  bool verify();

 private:
  Buffer sent_;
  Buffer source_;
  Buffer target_;
  Buffer received_;
  Stream sender_;
  Stream receiver_;
};

}  // namespace slipstream::gpu
