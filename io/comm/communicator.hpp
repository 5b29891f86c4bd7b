// The processes that share a run, which MPI calls ranks, and the messages between them.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace slipstream::io {

/// The first failure of a run that a rank has heard of, which may be another rank's.
struct RankFailure : std::runtime_error {
  RankFailure(const std::string& message, bool blames_input)
      : std::runtime_error(message), is_bad_input(blames_input) {}

  bool is_bad_input;
};

/// Messages from one rank to another on one channel keep their order.
namespace channel {
inline constexpr int halos = 0;  ///< And the next: one for each direction.
inline constexpr int checkpoints = 2;
inline constexpr int first_stream = 3;
}  // namespace channel

/// This class itself is a team of one. After `fail` on any rank of a larger one, every wait for a message
/// throws TeamFailure on all of them.
class Communicator {
 public:
  using Word = unsigned long long;
  enum class ReduceOp { sum, max };

  struct Place {
    int rank = 0;
    int size = 1;
    int size_on_node = 1;
    std::string node{};
  };

  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  static Communicator& alone();

  const Place& place() const { return place_; }
  int rank() const { return place_.rank; }
  int size() const { return place_.size; }
  /// The first rank speaks for all, and owns the files that are not in parts.
  bool is_root() const { return rank() == 0; }

  // Any thread may call these. The bytes are in use until the future is ready, also after a failure.
  virtual std::future<void> send(int to, int channel, std::span<const std::byte> bytes);
  virtual std::future<void> receive(int from, int channel, std::span<std::byte> bytes);
  virtual void fail(const RankFailure& /*failure*/) {}
  /// Throws the failure, if there has been one.
  virtual void check() const {}

  // All ranks call these in the same order, from one thread at a time, and wait for each other.
  /// Only whole numbers are merged, so the order in which that happens cannot change a bit.
  virtual void all_reduce(std::span<Word> /*words*/, ReduceOp /*how*/) {}
  Word sum(Word value);
  /// It must not be negative.
  double max(double value);
  bool any(bool holds) { return sum(holds ? 1 : 0) != 0; }
  void barrier() { sum(0); }
  /// The lines of all ranks in their order, each once.
  std::vector<std::string> all_gather_unique(const std::vector<std::string>& lines);
  /// The leader's text, which must hold no zero byte.
  std::string broadcast(const std::string& text) {
    return all_gather_unique(is_root() ? std::vector{text} : std::vector<std::string>{}).at(0);
  }
  /// This rank's number among those of its node that give the same key, and how many they are.
  std::pair<int, int> node_local_rank(const std::string& key);

  /// A team of the first `count` ranks, or null on the others. It must not outlive this one, and it shares
  /// this one's channels and failures.
  virtual std::unique_ptr<Communicator> first_ranks(int /*count*/) {
    return std::make_unique<Communicator>();
  }

 protected:
  Place place_;
};

/// Waits for all of them, and only then throws what one threw.
void wait_for_all(std::span<std::future<void>> messages);

}  // namespace slipstream::io
