// Finds the bytes of a segment that repeat those of a neighbouring cell.
#pragma once

#include "sim/engine/output/compression/huffman.hpp"

namespace slipstream::engine::deflate {

/// Each thread parses this many bytes. An odd number of words keeps the threads in different memory banks.
inline constexpr int run_bytes = 132;
/// A segment becomes one deflate block.
inline constexpr int segment_bytes = threads * run_bytes;
/// A match reaches at most this far back, which covers a plane of 64 x 64 cells and one more row.
inline constexpr int history_bytes = 4168;
inline constexpr int neighbours = 16;

/// How far back each neighbour of a cell lies, with the most useful first.
using Distances = std::array<int, neighbours>;

/// `row` and `plane` are the distances to the previous cell along the second and the third axis.
constexpr Distances neighbour_distances(int row, int plane) {
  Distances distances{1,
                      row,
                      plane,
                      row - 1,
                      row + 1,
                      plane - 1,
                      plane - row,
                      plane + row,
                      row + 2,
                      row - 2,
                      plane - row + 1,
                      plane + 1,
                      row + 3,
                      plane + row + 1,
                      plane + row - 1,
                      plane - row - 1};
  for (int& distance : distances) distance = std::clamp(distance, 1, history_bytes);
  return distances;
}

/// The bytes of a segment, after the bytes that precede it. It lives in shared memory.
struct Window {
  std::array<std::uint32_t, (history_bytes + segment_bytes) / 4 + 2> words;

  SLIPSTREAM_PORTABLE std::uint8_t& byte(int position) {
    return reinterpret_cast<std::uint8_t*>(words.data())[history_bytes + position];
  }
};

/// What Adler's checksum needs of some bytes: their sum, and the sum of its values after each byte.
struct Sums {
  std::uint32_t plain;
  std::uint32_t running;
};

/// Each thread's literals and matches. It lives in shared memory.
class Tokens {
 public:
  /// Parses a thread's `count` bytes, and returns their sums. `before` counts the bytes that precede the
  /// segment and may be referred to. A match goes on while any neighbour still repeats all of it.
  SLIPSTREAM_PORTABLE Sums parse(int thread, int count, int before, const Window& window,
                                 const Distances& distances) {
    const int first = thread * run_bytes;
    std::uint8_t* own = run_of(thread);
    std::uint8_t* link = &first_matches_[thread];
    int start = 0;
    // These have a bit for each neighbour: those that repeat all bytes from `start` on, and the next two
    // bytes.
    std::uint32_t repeating = 0;
    std::array<std::uint32_t, 2> ahead{0, 0};
    const auto decide = [&](int position, std::uint32_t third) {
      const std::uint32_t kept = repeating & ahead[0];
      if (kept == 0 && repeating != 0) {
        *link = start;
        own[start] = position - start;
        own[start + 1] = 31 - gpu::highest_bit(repeating);
        link = own + start + 2;
      }
      start = kept != 0 ? start : position;
      repeating = kept != 0 ? kept : ahead[0] & ahead[1] & third;
      ahead = {ahead[1], third};
    };
    Sums sums{0, 0};
    for (int group = 0; group < count; group += 4 * group_words) {
      const Equalities equal = compare(first + group, before, window, distances);
      SLIPSTREAM_UNROLL
      for (int word = 0; word < group_words; ++word) {
        const int position = group + 4 * word;
        const int bytes = std::clamp(count - position, 0, 4);
        const auto exist = static_cast<std::uint32_t>((std::uint64_t{1} << 8 * bytes) - 1);
        words_[thread * (run_bytes / 4) + group / 4 + word] = equal.own[word];
        sums.running =
            gpu::add_byte_products(sums.running + 4 * sums.plain, equal.own[word] & exist, 0x01020304);
        sums.plain = gpu::add_byte_products(sums.plain, equal.own[word] & exist, 0x01010101);
        SLIPSTREAM_UNROLL
        for (int byte = 0; byte < 4; ++byte)
          decide(position + byte - 2,
                 gpu::alternate_bytes(equal.bits[0][word] & exist, equal.bits[1][word] & exist, byte));
      }
    }
    const int end = gpu::ceil_div(count, 4 * group_words) * 4 * group_words;
    for (int position = end - 2; position <= end; ++position) decide(position, 0);
    *link = count;
    return {sums.plain, sums.running - (end - count) * sums.plain};
  }

  /// Calls `visit(byte, is_match)` for each token of a thread's `count` bytes. The byte is a literal or a
  /// match's length. A match is followed by a call of `refer(neighbour)`.
  template <class Visit, class Refer>
  SLIPSTREAM_PORTABLE void for_each(int thread, int count, const Visit& visit, const Refer& refer) {
    const std::uint8_t* own = run_of(thread);
    int next_match = first_matches_[thread];
    for (int position = 0; position < count;) {
      const int byte = own[position];
      const bool is_match = position == next_match;
      visit(byte, is_match);
      if (is_match) {
        refer(own[position + 1]);
        next_match = own[position + 2];
      }
      position += is_match ? byte : 1;
    }
  }

 private:
  static constexpr int group_words = 11;
  static_assert(run_bytes % (4 * group_words) == 0);

  /// For each byte of `own`, the same byte of `bits` says which of 8 neighbours equal it, from the top down.
  struct Equalities {
    std::array<std::uint32_t, group_words> own;
    std::array<std::array<std::uint32_t, group_words>, neighbours / 8> bits;
  };

  SLIPSTREAM_PORTABLE static Equalities compare(int first, int before, const Window& window,
                                                const Distances& distances) {
    Equalities equal{};
    const std::uint32_t* own = window.words.data() + (history_bytes + first) / 4;
    SLIPSTREAM_UNROLL
    for (int word = 0; word < group_words; ++word) equal.own[word] = own[word];
    SLIPSTREAM_UNROLL
    for (int half = 0; half < neighbours / 8; ++half) {
      for (int bit = 0; bit < 8; ++bit) {
        const int from = first - distances[8 * half + bit];
        if (from < -before) continue;
        const int offset = history_bytes + from;
        const std::uint32_t top_bits = 0x80808080 >> bit;
        SLIPSTREAM_UNROLL
        for (int word = 0; word < group_words; ++word) {
          constexpr std::uint32_t low_bits = 0x7f7f7f7f;
          const std::uint32_t difference =
              equal.own[word] ^ gpu::unaligned_word(window.words.data() + word, offset);
          // Only in a byte that is 0 does the top bit stay clear.
          equal.bits[half][word] |= ~((((difference & low_bits) + low_bits) | difference) >> bit) & top_bits;
        }
      }
    }
    return equal;
  }

  SLIPSTREAM_PORTABLE std::uint8_t* run_of(int thread) {
    return reinterpret_cast<std::uint8_t*>(words_.data()) + thread * run_bytes;
  }

  /// It is a copy of the segment, in which each match has overwritten its first three bytes: with its length,
  /// its neighbour, and the position of the next match.
  std::array<std::uint32_t, segment_bytes / 4> words_;
  std::array<std::uint8_t, threads> first_matches_;
};

}  // namespace slipstream::engine::deflate
