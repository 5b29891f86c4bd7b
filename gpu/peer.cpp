#include "gpu/peer.hpp"

#include <cstring>
#include <numeric>

#include "gpu/timeline.hpp"

namespace slipstream::gpu {

PeerCopies test_peer_copies(Device& from, Device& to) {
  if (&from == &to) return PeerCopies::work;
  if (!from.enable_peer(to)) return PeerCopies::unavailable;
  PatternCopy pattern(from, to, std::size_t{1} << 20);
  pattern.send();
  return pattern.verify() ? PeerCopies::work : PeerCopies::corrupt;
}

PatternCopy::PatternCopy(Device& from, Device& to, std::size_t bytes)
    : sent_(from, Memory::pinned, bytes),
      source_(from, Memory::device, bytes),
      target_(to, Memory::device, bytes),
      received_(to, Memory::pinned, bytes),
      sender_(from, Priority::high),
      receiver_(to) {
  auto* words = sent_.span().on_host<std::uint32_t>();
  std::iota(words, words + bytes / sizeof *words, 0x5eed0001U);
  receiver_.zero(target_.span());  // The memory may still hold the pattern of an earlier test.
  sender_.copy(source_.span(), sent_.span());
  receiver_.synchronize();
  sender_.synchronize();
}

double PatternCopy::send() {
  const double start = now();
  sender_.copy(target_.span(), source_.span());
  sender_.synchronize();
  return now() - start;
}

bool PatternCopy::verify() {
  receiver_.copy(received_.span(), target_.span());
  receiver_.zero(target_.span());
  receiver_.synchronize();
  return std::memcmp(sent_.span().on_host<std::byte>(), received_.span().on_host<std::byte>(),
                     sent_.span().size()) == 0;
}

}  // namespace slipstream::gpu
