#include "gpu/peer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpu/timeline.hpp"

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

double peer_bandwidth(Device& from, Device& to) {
  constexpr std::size_t bytes = 64 << 20;
  constexpr int copies = 8;
  const Buffer source(from, Memory::device, bytes);
  const Buffer target(to, Memory::device, bytes);
  Stream stream(from);
  stream.zero(source.span());
  stream.copy(target.span(), source.span());
  stream.synchronize();
  const double start = now();
  for (int copy = 0; copy < copies; ++copy) stream.copy(target.span(), source.span());
  stream.synchronize();
  const double rate = copies * static_cast<double>(bytes) / (now() - start);
  const double unit = std::pow(10, std::floor(std::log10(rate)) - 1);
  return unit * std::round(rate / unit);
}

}  // namespace slipstream::gpu
