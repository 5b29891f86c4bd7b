#include "gpu/peer.hpp"

#include <algorithm>
#include <numeric>

#include "gpu/stream.hpp"

namespace slipstream::gpu {

bool peer_copies_work(Device& from, Device& to) {
  if (&from == &to) return true;
  if (!from.enable_peer(to)) return false;

  constexpr std::size_t words = std::size_t{1} << 18;
  constexpr std::size_t bytes = words * sizeof(std::uint32_t);
  const Buffer sent(from, Memory::pinned, bytes);
  const Buffer source(from, Memory::device, bytes);
  const Buffer target(to, Memory::device, bytes);
  const Buffer received(to, Memory::pinned, bytes);
  auto* pattern = sent.span().on_host<std::uint32_t>();
  std::iota(pattern, pattern + words, 0x5eed0001U);

  Stream sender(from);
  Stream receiver(to);
  receiver.zero(target.span());  // The memory may still hold the pattern of an earlier test.
  receiver.synchronize();
  sender.copy(source.span(), sent.span());
  sender.copy(target.span(), source.span());
  sender.synchronize();
  receiver.copy(received.span(), target.span());
  receiver.synchronize();
  return std::equal(pattern, pattern + words, received.span().on_host<std::uint32_t>());
}

}  // namespace slipstream::gpu
