// Builds the Huffman codes of a deflate block, and writes them into its header. RFC 1951 has the format.
#pragma once

#include "gpu/thread_blocks.hpp"

namespace slipstream::engine::deflate {

inline constexpr int threads = 128;

// The two alphabets share their arrays. Literals and lengths come first, and distances follow.
inline constexpr int end_of_block = 256;
inline constexpr int first_length = 257;
inline constexpr int first_distance = 286;
inline constexpr int symbols = first_distance + 30;

/// Appends bits to zeroed words in shared memory. Other threads may write into the same words.
class BitWriter {
 public:
  SLIPSTREAM_PORTABLE BitWriter(std::uint32_t* words, int position) : words_(words), position_(position) {}

  SLIPSTREAM_PORTABLE void operator()(std::uint32_t value, int bits) {
    const std::uint64_t shifted = std::uint64_t{value} << (position_ & 31);
    gpu::shared_or(words_[position_ >> 5], static_cast<std::uint32_t>(shifted));
    if (shifted >> 32 != 0) gpu::shared_or(words_[(position_ >> 5) + 1], shifted >> 32);
    position_ += bits;
  }
  SLIPSTREAM_PORTABLE void skip(int bits) { position_ += bits; }
  SLIPSTREAM_PORTABLE int position() const { return position_; }

 private:
  std::uint32_t* words_;
  int position_;
};

/// Deflate stores a Huffman code from its highest bit down, and all else from the lowest bit up.
SLIPSTREAM_PORTABLE std::uint32_t reversed(std::uint32_t code, int bits) {
  code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
  code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
  code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
  return ((code & 0xff) << 8 | code >> 8) >> (16 - bits);
}

/// A length or a distance is stored as a symbol and some extra bits.
struct Escaped {
  std::uint32_t symbol : 10;
  std::uint32_t extra_bits : 6;
  std::uint32_t extra : 16;

  /// Each number of extra bits has 2^`group_bits` symbols.
  SLIPSTREAM_PORTABLE static Escaped of(std::uint32_t value, int first_symbol, int group_bits) {
    const std::uint32_t bits = gpu::highest_bit(value | 1U << group_bits) - group_bits;
    return {first_symbol + (bits << group_bits) + (value >> bits), bits, value & ((1U << bits) - 1)};
  }
  /// The length is from 3 to 257.
  SLIPSTREAM_PORTABLE static Escaped length(int bytes) { return of(bytes - 3, first_length, 2); }
  SLIPSTREAM_PORTABLE static Escaped distance(int bytes) { return of(bytes - 1, first_distance, 1); }
};

/// The codes of one block. It lives in shared memory.
struct Codes {
  static constexpr int max_header_words = (74 + 5 * symbols) / 32 + 2;

  std::array<std::uint32_t, symbols> counts;
  std::array<std::uint8_t, symbols> lengths;
  std::array<std::uint16_t, symbols> codes;

  /// All threads call it before they count the symbols.
  SLIPSTREAM_PORTABLE void reset(int thread) {
    // A code needs two symbols, so two distances are counted even in a block without matches.
    for (int symbol = thread; symbol < symbols; symbol += threads) {
      counts[symbol] =
          symbol == end_of_block || symbol == first_distance || symbol == first_distance + 1 ? 1 : 0;
    }
    if (thread < 2) leaves_[thread] = 0;
  }

  /// Turns the counts into code lengths. The counts of either alphabet add up to no more than `total`.
  template <class Together>
  SLIPSTREAM_PORTABLE void find_lengths(int total, const Together& together) {
    // A tree of depth 16 weighs at least 2,584 times its lightest leaf, which is the 18th Fibonacci number.
    // With this least weight, it weighs at most 2,048 + 286 times as much, so no code is too long.
    const std::uint32_t least = total / 2048 + 1;
    together([&](int thread) {
      for (int symbol = thread; symbol < symbols; symbol += threads) {
        const int alphabet = symbol < first_distance ? 0 : 1;
        lengths[symbol] = 0;
        if (counts[symbol] == 0) continue;
        keys_[alphabet * first_distance + gpu::shared_add(leaves_[alphabet], 1)] =
            counts[symbol] << key_shift | symbol;
      }
    });
    together([&](int thread) {
      for_own_keys(thread, [&](int own, int first, int end) {
        const std::uint32_t key = keys_[own];
        int leaf = 2 * first;
        for (int other = first; other < end; ++other) leaf += keys_[other] < key ? 1 : 0;
        nodes_[own] = leaf;
        weights_[leaf] = std::max(key >> key_shift, least);
      });
    });
    together([&](int thread) {
      if (thread == 0) merge(0, leaves_[0]);
      if (thread == 32) merge(2 * first_distance, leaves_[1]);
    });
    together([&](int thread) {
      for_own_keys(thread, [&](int own, int /*first*/, int /*end*/) {
        std::uint32_t depth = 0;
        for (int node = parents_[nodes_[own]]; node != no_parent; node = parents_[node]) ++depth;
        const int symbol = keys_[own] & symbol_mask;
        lengths[symbol] = depth;
        keys_[own] = depth << key_shift | symbol;
      });
    });
  }

  /// All threads call it. A canonical code starts where those that are shorter, or come earlier, end.
  SLIPSTREAM_PORTABLE void assign_codes(int thread) {
    for_own_keys(thread, [&](int own, int first, int end) {
      constexpr int longest = 15;
      const std::uint32_t key = keys_[own];
      std::uint32_t start = 0;
      for (int other = first; other < end; ++other)
        start += keys_[other] < key ? 1U << longest >> (keys_[other] >> key_shift) : 0;
      codes[key & symbol_mask] = reversed(start, longest);
    });
  }

  /// Writes the header of a block that is not the last.
  SLIPSTREAM_PORTABLE void write_header(BitWriter& put) const {
    put(0b100, 3);
    put(first_distance - 257, 5);
    put(symbols - first_distance - 1, 5);
    // The lengths are stored in a code of their own, which is fixed here: symbols below 13 have 4 bits, and
    // the other six have 5. The format lists them as 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2,
    // 14, 1, 15.
    constexpr int listed = 19;
    constexpr std::uint32_t has_five_bits = 0b101'0100'0000'0000'0111;
    put(listed - 4, 4);
    for (int place = 0; place < listed; ++place) put(4 + (has_five_bits >> place & 1), 3);
    const auto put_symbol = [&](int symbol) {
      const int bits = symbol < 13 ? 4 : 5;
      put(reversed(symbol < 13 ? symbol : symbol + 13, bits), bits);
    };
    for (int symbol = 0; symbol < symbols;) {
      int zeros = 0;
      while (zeros < 138 && symbol + zeros < symbols && lengths[symbol + zeros] == 0) ++zeros;
      put_symbol(zeros < 3 ? lengths[symbol] : zeros < 11 ? 17 : 18);
      if (zeros >= 3) zeros < 11 ? put(zeros - 3, 3) : put(zeros - 11, 7);
      symbol += zeros < 3 ? 1 : zeros;
    }
  }

 private:
  static constexpr int no_parent = 0xffff;

  static constexpr int key_shift = 9;
  static constexpr std::uint32_t symbol_mask = (1 << key_shift) - 1;

  /// Calls `visit(own, first, end)` for a thread's share of the keys, with the range of their alphabet's
  /// keys.
  template <class Visit>
  SLIPSTREAM_PORTABLE void for_own_keys(int thread, const Visit& visit) const {
    const auto literals = static_cast<int>(leaves_[0]);
    const auto distances = static_cast<int>(leaves_[1]);
    for (int number = thread; number < literals + distances; number += threads) {
      const bool is_distance = number >= literals;
      visit(is_distance ? first_distance + number - literals : number, is_distance ? +first_distance : 0,
            is_distance ? first_distance + distances : literals);
    }
  }

  /// The sorted leaves start at `first`. New nodes follow them, and are made in the order of their weights.
  SLIPSTREAM_PORTABLE void merge(int first, int leaves) {
    const int end_of_leaves = first + leaves;
    const int root = end_of_leaves + leaves - 2;
    int leaf = first;
    int node = end_of_leaves;
    for (int made = end_of_leaves; made <= root; ++made) {
      int weight = 0;
      for (int child = 0; child < 2; ++child) {
        const int of_leaf = leaf < end_of_leaves ? weights_[leaf] : 1 << 16;
        const int of_node = node < made ? weights_[node] : 1 << 16;
        const int takes_leaf = of_leaf <= of_node ? 1 : 0;
        weight += takes_leaf != 0 ? of_leaf : of_node;
        parents_[takes_leaf != 0 ? leaf : node] = made;
        leaf += takes_leaf;
        node += 1 - takes_leaf;
      }
      weights_[made] = weight;
    }
    parents_[root] = no_parent;
  }

  std::array<std::uint32_t, 2> leaves_;
  /// Each used symbol has a key to sort by, in no fixed place. It holds the count, or later the length.
  std::array<std::uint32_t, symbols> keys_;
  std::array<std::uint16_t, symbols> nodes_;  ///< The leaf of each key.
  std::array<std::uint16_t, 2 * symbols> weights_;
  std::array<std::uint16_t, 2 * symbols> parents_;
};

}  // namespace slipstream::engine::deflate
