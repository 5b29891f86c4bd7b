// Coordinates the producers and the consumer that share an output stream's ring of buffers.
#pragma once

#include <boost/thread/condition_variable.hpp>
#include <boost/thread/mutex.hpp>
#include <cstdint>
#include <vector>

namespace slipstream::io {

/// A load is one filling of a slot. Loads are numbered from 0, and load n uses slot n % slots. Every producer
/// fills its share of each load, in order, and then the consumer empties the slot.
class BufferRing {
 public:
  BufferRing(int slots, int producers) : producers_(producers), filled_(slots) {}

  int slot(std::int64_t load) const { return static_cast<int>(load % std::ssize(filled_)); }

  bool has_room(std::int64_t load) const;
  /// The waits are Boost.Thread interruption points.
  void wait_for_room(std::int64_t load) const { wait_until_emptied(load - std::ssize(filled_)); }
  void wait_until_emptied(std::int64_t load) const;

  /// Marks one producer's share as filled. Returns true to the last, which passes the load to the consumer.
  bool fill(std::int64_t load);
  /// Frees the oldest load's slot.
  void empty();
  /// Wakes all waiting threads, and makes later waits return at once.
  void abandon();

 private:
  int producers_;
  mutable boost::mutex mutex_;
  mutable boost::condition_variable slot_emptied_;
  std::vector<int> filled_;  ///< It counts the producers that have filled each slot.
  std::int64_t emptied_ = 0;
  bool is_abandoned_ = false;
};

}  // namespace slipstream::io
