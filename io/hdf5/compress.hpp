// Chunks as HDF5's shuffle and deflate filters store them, made on all cores.
#pragma once

#include <span>

#include "io/threads/thread_pool.hpp"

namespace slipstream::io {

/// All runs of the process share them.
ThreadPool& compressors();

/// `values` are 4 or 8 bytes each, and are filled up with zeros to `chunk_bytes`.
std::vector<std::byte> compress_chunk(std::span<const std::byte> values, std::size_t value_bytes,
                                      std::size_t chunk_bytes);

/// The CRC-32 of zlib. `before` is that of the bytes ahead of these.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before = 0);

}  // namespace slipstream::io
