#include "sim/bench/network.hpp"

#include <algorithm>
#include <numeric>

#include "sim/engine/stopwatch.hpp"

namespace slipstream::bench {

NetworkFigures measure_network(io::Communicator& comm) {
  const int next = (comm.rank() + 1) % comm.size();
  const int before = (comm.rank() + comm.size() - 1) % comm.size();
  const auto pattern = [](int rank, int round, std::size_t words) {
    std::vector<std::uint32_t> values(words);
    std::iota(values.begin(), values.end(), 0x9e3779b9U * (16 * rank + round + 1));
    return values;
  };
  NetworkFigures figures;
  const auto best_seconds = [&](std::size_t words) {
    double best = std::numeric_limits<double>::infinity();
    for (int round = 0; round < 5; ++round) {
      const std::vector<std::uint32_t> sent = pattern(comm.rank(), round, words);
      std::vector<std::uint32_t> received(words);
      comm.barrier();
      const engine::Stopwatch stopwatch;
      std::array messages{
          comm.receive(before, io::channel::halos, std::as_writable_bytes(std::span(received))),
          comm.send(next, io::channel::halos, std::as_bytes(std::span(sent)))};
      io::wait_for_all(messages);
      best = std::min(best, stopwatch.seconds());
      figures.is_intact = figures.is_intact && received == pattern(before, round, words);
    }
    return best;
  };
  constexpr std::size_t halo_words = std::size_t{4} << 20;
  figures.latency = best_seconds(1);
  figures.bytes_a_second = halo_words * sizeof(std::uint32_t) / best_seconds(halo_words);
  return figures;
}

}  // namespace slipstream::bench
