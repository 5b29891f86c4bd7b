#include "gpu/device.hpp"

#include <algorithm>

namespace slipstream::gpu {

std::string Device::label() const {
  return is_gpu() ? "GPU " + std::to_string(ordinal()) : "the CPU";
}

bool Device::enable_peer(const Device& peer) {
  if (reaches(peer)) return true;
  if (is_gpu() != peer.is_gpu() || !connect(peer)) return false;
  peers_.push_back(&peer);
  return true;
}

void Device::disable_peer(const Device& peer) {
  if (std::erase(peers_, &peer) != 0) disconnect(peer);
}

bool Device::reaches(const Device& other) const {
  return &other == this || std::find(peers_.begin(), peers_.end(), &other) != peers_.end();
}

}  // namespace slipstream::gpu
