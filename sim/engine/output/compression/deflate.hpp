// The kernel that turns chunks of values into zlib streams, as HDF5's shuffle and deflate filters would.
//
// Each thread block makes one chunk. Shuffling sorts its bytes into byte planes: the first bytes of all
// values, then their second bytes, and so on. Each plane is cut into segments, which are encoded in turn.
#pragma once

#include "sim/engine/output/compression/matches.hpp"

namespace slipstream::engine::deflate {

/// Returns the most bytes that a chunk can take, which is a multiple of 128.
constexpr std::size_t max_chunk_bytes(int values, int value_bytes) {
  // A segment that does not shrink is stored with 6 more bytes, and a constant plane has a short header.
  const std::size_t plane = values + 6 * gpu::ceil_div(values, +segment_bytes) + 48;
  return gpu::ceil_div<std::size_t>(value_bytes * plane + 16, 128) * 128;
}

/// One component of the cells of a chunk. Where the chunk sticks out of the array, the last cells repeat.
struct ChunkValues {
  const std::uint8_t* first;
  gpu::Index shape;
  gpu::Index last;                      ///< The last cell that exists, counted from the chunk's first.
  std::array<std::int64_t, 3> strides;  ///< They are in bytes.

  SLIPSTREAM_PORTABLE int count() const { return shape[0] * shape[1] * shape[2]; }

  /// Calls `visit(index, word)` for a thread's share of the values from `begin` to `end`. The word lies
  /// `offset` bytes into the value.
  template <class Word, class Visit>
  SLIPSTREAM_PORTABLE void read(int thread, int begin, int end, int offset, const Visit& visit) const {
    // A thread loads one cell of several layers at once, since they share most of their address.
    constexpr int in_flight = 8;
    const Layers layers = shape[2] > 1   ? Layers{shape[0] * shape[1], last[2], strides[2]}
                          : shape[1] > 1 ? Layers{shape[0], last[1], strides[1]}
                                         : Layers{1, last[0], strides[0]};
    for (unsigned item = thread;; item += threads) {
      const int index = begin + item + item / layers.cells * layers.cells * (in_flight - 1);
      if (index >= end) return;
      const int layer = static_cast<unsigned>(index) / layers.cells;
      const int within = index - layer * layers.cells;
      const int row = static_cast<unsigned>(within) / shape[0];
      const std::uint8_t* column = first + offset + strides[0] * std::min(within - row * shape[0], last[0]) +
                                   strides[1] * std::min(row, last[1]);
      std::array<Word, in_flight> words{};
      SLIPSTREAM_UNROLL
      for (int load = 0; load < in_flight; ++load) {
        const std::uint8_t* place = column + layers.stride * std::min(layer + load, layers.last);
        std::memcpy(&words[load], __builtin_assume_aligned(place, sizeof(Word)), sizeof(Word));
      }
      SLIPSTREAM_UNROLL
      for (int load = 0; load < in_flight; ++load) {
        if (index + load * layers.cells < end) visit(index + load * layers.cells, words[load]);
      }
    }
  }

 private:
  /// The layers lie across the last axis along which the chunk has several cells.
  struct Layers {
    int cells;
    int last;
    std::int64_t stride;
  };
};

struct Shared {
  Window window;  ///< Once a segment is parsed, it takes the encoded bits.
  Tokens tokens;
  Codes codes;
  std::array<Escaped, neighbours> distances;
  std::array<std::uint32_t, Codes::max_header_words> header;
  std::array<std::uint32_t, threads> thread_bits;
  std::array<std::uint32_t, 2> varying;  ///< The bits that differ between any values of the chunk.
  std::uint32_t header_bits;
  std::uint32_t body_bits;
  Sums sums;
};

/// Writes one chunk's stream. Every thread has its own copy of this object, and all copies agree.
template <class Together>
class ChunkEncoder {
 public:
  SLIPSTREAM_PORTABLE ChunkEncoder(const ChunkValues& values, const Distances& distances,
                                   std::uint32_t* target, Shared& shared, const Together& together)
      : values_(values), distances_(distances), target_(target), shared_(shared), together_(together) {}

  /// Returns the size of the stream in bytes.
  SLIPSTREAM_PORTABLE int encode(int value_bytes) {
    begin_chunk(value_bytes);
    for (int plane = 0; plane < value_bytes; ++plane) {
      if ((shared_.varying[plane / 4] >> 8 * (plane % 4) & 255) == 0) {
        write_constant(values_.first[plane]);
        continue;
      }
      for (int begin = 0; begin < values_.count(); begin += segment_bytes) {
        const int left = values_.count() - begin;
        write_segment(plane, begin, left < segment_bytes ? left : +segment_bytes);
      }
    }
    return finish();
  }

 private:
  static constexpr std::uint32_t adler_modulus = 65521;

  /// Fills the table of distances, and finds the bits that vary.
  SLIPSTREAM_PORTABLE void begin_chunk(int value_bytes) {
    together_([&](int thread) {
      if (thread < 2) shared_.varying[thread] = 0;
      if (thread < neighbours) shared_.distances[thread] = Escaped::distance(distances_[thread]);
    });
    together_([&](int thread) {
      for (int offset = 0; offset < value_bytes; offset += 4) {
        std::uint32_t first = 0;
        std::memcpy(&first, values_.first + offset, sizeof first);
        std::uint32_t varying = 0;
        values_.template read<std::uint32_t>(
            thread, 0, values_.count(), offset,
            [&](int /*index*/, std::uint32_t word) { varying |= word ^ first; });
        gpu::shared_or(shared_.varying[offset / 4], varying);
      }
    });
  }

  /// Writes a plane of equal bytes as one literal, matches of the greatest length, and literals for the rest.
  SLIPSTREAM_PORTABLE void write_constant(int value) {
    constexpr int longest = 258;
    const int count = values_.count();
    const int matches = (count - 1) / longest;
    together_([&](int thread) {
      clear_output(thread, 32 * Codes::max_header_words + 2 * (matches + longest + 1));
      for (int symbol = thread; symbol < symbols; symbol += threads) {
        const bool has_one_bit = symbol >= first_distance - 1 && symbol <= first_distance + 1;
        shared_.codes.lengths[symbol] = has_one_bit ? 1 : symbol == value || symbol == end_of_block ? 2 : 0;
      }
    });
    together_([&](int thread) {
      if (thread != 0) return;
      BitWriter put(shared_.window.words.data(), held_bits_);
      shared_.codes.write_header(put);
      put(0b01, 2);
      put.skip(2 * matches);  // The codes of that length and of distance 1 are both a single 0.
      for (int literal = 1 + matches * longest; literal < count; ++literal) put(0b01, 2);
      put(0b11, 2);
      shared_.body_bits = put.position();
    });
    add_to_checksum(count, std::uint64_t{1} * value * count,
                    std::uint64_t{1} * value * count * (count + 1) / 2);
    flush(0, shared_.body_bits);
  }

  SLIPSTREAM_PORTABLE void write_segment(int plane, int begin, int count) {
    const int before = begin == 0 ? 0 : +history_bytes;
    together_([&](int thread) {
      values_.template read<std::uint8_t>(
          thread, begin - before, begin + count, plane,
          [&](int index, std::uint8_t byte) { shared_.window.byte(index - begin) = byte; });
      shared_.codes.reset(thread);
      if (thread < Codes::max_header_words) shared_.header[thread] = 0;
      if (thread == 0) shared_.sums.plain = shared_.sums.running = shared_.body_bits = 0;
    });
    together_([&](int thread) { parse(thread, count, before); });
    add_to_checksum(count, shared_.sums.plain, shared_.sums.running);
    shared_.codes.find_lengths(count + 2, together_);
    together_([&](int thread) {
      shared_.codes.assign_codes(thread);
      std::uint32_t bits = 0;
      for_each_symbol(thread, count, [&](const Escaped& token) {
        bits += shared_.codes.lengths[token.symbol] + token.extra_bits;
      });
      shared_.thread_bits[thread] = bits;
      gpu::shared_add(shared_.body_bits, bits);
      if (thread != threads - 1) return;
      BitWriter put(shared_.header.data(), 0);
      shared_.codes.write_header(put);
      shared_.header_bits = put.position();
    });
    const int bits = shared_.header_bits + shared_.body_bits + shared_.codes.lengths[end_of_block];
    bits < 8 * count ? write_codes(count, bits) : write_stored(count);
  }

  SLIPSTREAM_PORTABLE void parse(int thread, int count, int before) {
    const int own = bytes_of(thread, count);
    const int after = count - thread * run_bytes - own;
    const Sums sums = shared_.tokens.parse(thread, own, before, shared_.window, distances_);
    gpu::shared_add(shared_.sums.plain, sums.plain);
    gpu::shared_add(shared_.sums.running, (sums.running + sums.plain * after) % adler_modulus);
    for_each_symbol(thread, count,
                    [&](const Escaped& token) { gpu::shared_add(shared_.codes.counts[token.symbol], 1); });
  }

  /// Returns how many of a segment's bytes are a thread's.
  SLIPSTREAM_PORTABLE static int bytes_of(int thread, int count) {
    return std::clamp(count - thread * run_bytes, 0, +run_bytes);
  }

  template <class Visit>
  SLIPSTREAM_PORTABLE void for_each_symbol(int thread, int count, const Visit& visit) const {
    shared_.tokens.for_each(
        thread, bytes_of(thread, count),
        [&](std::uint32_t byte, bool is_match) {
          visit(is_match ? Escaped::length(byte) : Escaped{byte, 0, 0});
        },
        [&](int neighbour) { visit(shared_.distances[neighbour]); });
  }

  SLIPSTREAM_PORTABLE void write_codes(int count, int bits) {
    together_([&](int thread) { clear_output(thread, bits); });
    together_([&](int thread) {
      const Codes& codes = shared_.codes;
      std::uint32_t* words = shared_.window.words.data();
      if (32 * thread < static_cast<int>(shared_.header_bits))
        BitWriter(words, held_bits_ + 32 * thread)(shared_.header[thread], 32);
      BitWriter put(words, held_bits_ + shared_.header_bits);
      for (int earlier = 0; earlier < thread; ++earlier) put.skip(shared_.thread_bits[earlier]);
      for_each_symbol(thread, count, [&](const Escaped& token) {
        const int length = codes.lengths[token.symbol];
        put(codes.codes[token.symbol] | token.extra << length, length + token.extra_bits);
      });
      if (thread == threads - 1) put(codes.codes[end_of_block], codes.lengths[end_of_block]);
    });
    flush(0, held_bits_ + bits);
  }

  /// Leaves the segment's bytes where they are, and puts the header of a stored block before them.
  SLIPSTREAM_PORTABLE void write_stored(int count) {
    const int padded = (held_bits_ + 3 + 7) / 8;
    together_([&](int thread) {
      const std::uint32_t sizes = count | ~static_cast<std::uint32_t>(count) << 16;
      if (thread < padded) shared_.window.byte(thread - padded - 4) = std::uint64_t{held_} >> 8 * thread;
      if (thread < 4) shared_.window.byte(thread - 4) = sizes >> 8 * thread;
    });
    flush(history_bytes - padded - 4, 8 * (padded + 4 + count));
  }

  /// Ends the stream with an empty last block and the checksum, which has its highest byte first.
  SLIPSTREAM_PORTABLE int finish() {
    const int padded = (held_bits_ + 10 + 7) / 8;
    const int size = 4 * written_ + padded + 4;
    together_([&](int thread) { clear_output(thread, 96); });
    together_([&](int thread) {
      if (thread != 0) return;
      BitWriter put(shared_.window.words.data(), held_bits_);
      put(0b011, 8 * padded - held_bits_);
      for (int shift = 24; shift >= 0; shift -= 8)
        put((adler_.running << 16 | adler_.plain) >> shift & 255, 8);
    });
    flush(0, 8 * (padded + 4) + 31);
    return size;
  }

  /// Makes room in the window for `bits` more bits, after those that are held.
  SLIPSTREAM_PORTABLE void clear_output(int thread, int bits) {
    for (int word = thread; word <= bits / 32 + 1; word += threads)
      shared_.window.words[word] = word == 0 ? held_ : 0;
  }

  /// Appends the whole words of `bits` bits, which start `offset` bytes into the window, and holds the rest.
  SLIPSTREAM_PORTABLE void flush(int offset, int bits) {
    const std::uint32_t* words = shared_.window.words.data();
    const int count = bits / 32;
    held_bits_ = bits % 32;
    held_ = gpu::unaligned_word(words, offset + 4 * count) & ((1U << held_bits_) - 1);
    together_([&](int thread) {
      for (int word = thread; word < count; word += threads)
        target_[written_ + word] = gpu::unaligned_word(words, offset + 4 * word);
    });
    written_ += count;
  }

  SLIPSTREAM_PORTABLE void add_to_checksum(int count, std::uint64_t plain, std::uint64_t running) {
    adler_.running = (adler_.running + std::uint64_t{adler_.plain} * count + running) % adler_modulus;
    adler_.plain = (adler_.plain + plain) % adler_modulus;
  }

  const ChunkValues& values_;
  const Distances& distances_;
  std::uint32_t* target_;
  Shared& shared_;
  const Together& together_;
  int written_ = 0;              ///< It counts words.
  std::uint32_t held_ = 0x0178;  ///< These bits do not fill a word yet. The stream starts with zlib's header.
  int held_bits_ = 16;
  Sums adler_{1, 0};
};

/// Compresses all chunks of a box of values. They are numbered with x running fastest, and then by component.
struct CompressChunks {
  static constexpr int threads = deflate::threads;
  using Shared = deflate::Shared;

  const std::uint8_t* values = nullptr;  ///< They are in the order [component][z][y][x].
  int value_bytes = 0;
  gpu::Index size{};
  gpu::Index shape{};  ///< The size of a chunk.
  Distances distances{};
  std::uint32_t* streams = nullptr;  ///< Each chunk has `max_chunk_bytes` here.
  std::uint32_t* stream_bytes = nullptr;

  /// Returns the distances for a chunk's shape. An axis that it lacks gives way to more cells of the others.
  static Distances distances_in(const gpu::Index& shape) {
    std::array<int, 3> strides{};
    int axes = 0;
    for (int axis = 0, stride = 1; axis < 3; stride *= shape[axis++]) {
      if (shape[axis] > 1) strides[axes++] = stride;
    }
    const int row = axes > 1 ? strides[1] : 4;
    return neighbour_distances(row, axes > 2 ? strides[2] : 2 * row);
  }

  SLIPSTREAM_PORTABLE std::size_t room() const {
    return max_chunk_bytes(shape[0] * shape[1] * shape[2], value_bytes);
  }
  SLIPSTREAM_PORTABLE std::uint32_t* stream_of(int chunk) const { return streams + chunk * (room() / 4); }

  SLIPSTREAM_PORTABLE ChunkValues values_of(int chunk) const {
    ChunkValues own{values, shape, {0, 0, 0}, {0, 0, 0}};
    std::int64_t stride = value_bytes;
    int rest = chunk;
    SLIPSTREAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int chunks = gpu::ceil_div(size[axis], shape[axis]);
      const int low = rest % chunks * shape[axis];
      own.first += low * stride;
      own.last[axis] = (size[axis] - low < shape[axis] ? size[axis] - low : shape[axis]) - 1;
      own.strides[axis] = stride;
      stride *= size[axis];
      rest /= chunks;
    }
    own.first += rest * stride;
    return own;
  }

  template <class Together>
  SLIPSTREAM_PORTABLE_KERNEL void operator()(int chunk, Shared& shared, const Together& together) const {
    const ChunkValues own = values_of(chunk);
    const int bytes =
        ChunkEncoder<Together>(own, distances, stream_of(chunk), shared, together).encode(value_bytes);
    together([&](int thread) {
      if (thread == 0) stream_bytes[chunk] = bytes;
    });
  }
};

}  // namespace slipstream::engine::deflate
