#include "io/compress.hpp"

#include <libdeflate.h>
#include <sched.h>

#include <algorithm>

namespace slipstream::io {
namespace {

/// All the values' first bytes, then all their second ones, and so on.
template <std::size_t Width>
void shuffle(std::span<const std::byte> values, std::span<std::byte> planes) {
  const std::size_t count = values.size() / Width;
  const std::size_t plane = planes.size() / Width;
  for (std::size_t byte = 0; byte < Width; ++byte) {
    const std::byte* __restrict from = values.data() + byte;
    std::byte* __restrict to = planes.data() + byte * plane;
    for (std::size_t value = 0; value < count; ++value) to[value] = from[value * Width];
    std::fill(to + count, to + plane, std::byte{});
  }
}

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Workers& compressors() {
  static Workers pool(allowed_cores(), true);
  return pool;
}

std::vector<std::byte> compress_chunk(std::span<const std::byte> values, std::size_t value_bytes,
                                      std::size_t chunk_bytes) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
  thread_local std::vector<std::byte> planes;
  thread_local std::vector<std::byte> packed;
  if (!compressor) throw std::bad_alloc();
  planes.resize(chunk_bytes);
  (value_bytes == sizeof(float) ? shuffle<sizeof(float)> : shuffle<sizeof(double)>)(values, planes);
  packed.resize(libdeflate_zlib_compress_bound(compressor.get(), chunk_bytes));
  return {packed.data(), packed.data() + libdeflate_zlib_compress(compressor.get(), planes.data(),
                                                                  chunk_bytes, packed.data(), packed.size())};
}

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

}  // namespace slipstream::io
