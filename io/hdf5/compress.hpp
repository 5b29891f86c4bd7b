// Compresses chunks on all cores, in the format of HDF5's shuffle and deflate filters.
#pragma once

#include <span>

#include "io/threads/thread_pool.hpp"

namespace slipstream::io {

/// Returns the pool of compression threads, which all runs in the process share.
ThreadPool& compressors();

/// Each value has 4 or 8 bytes. The values are padded with zeros to `chunk_bytes`.
std::vector<std::byte> compress_chunk(std::span<const std::byte> values, std::size_t value_bytes,
                                      std::size_t chunk_bytes);

/// Returns zlib's CRC-32. To continue a checksum, pass that of the preceding bytes as `before`.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before = 0);

}  // namespace slipstream::io
