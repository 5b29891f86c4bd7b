#include "sim/runner/stop_signals.hpp"

#include <ctime>

#include "sim/runner/options.hpp"

namespace slipstream::runner {
namespace {

constexpr std::array caught{SIGINT, SIGTERM, SIGHUP, SIGUSR1};

std::atomic<bool> stop_requested = false;
std::atomic<int> signal_received = 0;
std::atomic<double> interrupted_at = 0;

void request_stop(int signal) {
  // `timeout` and batch queues send one request twice: to the process, and to its group.
  constexpr double echo_seconds = 0.1;
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const double now = static_cast<double>(clock.tv_sec) + 1e-9 * static_cast<double>(clock.tv_nsec);
  if (int none = 0; signal_received.compare_exchange_strong(none, signal)) stop_requested = true;
  if (double first = 0;
      signal == SIGINT && !interrupted_at.compare_exchange_strong(first, now) && now - first > echo_seconds) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
}

}  // namespace

StopSignals::StopSignals() {
  stop_requested = false;
  signal_received = 0;
  interrupted_at = 0;
  struct sigaction action {};
  action.sa_handler = request_stop;
  action.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < caught.size(); ++index) {
    sigaction(caught[index], nullptr, &before_[index]);
    const bool under_nohup = caught[index] == SIGHUP && before_[index].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(caught[index], &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t index = 0; index < caught.size(); ++index)
    sigaction(caught[index], &before_[index], nullptr);
}

const std::atomic<bool>& StopSignals::requested() {
  return stop_requested;
}

int StopSignals::exit_status() {
  return signal_received == 0 ? done : after_signal + signal_received;
}

}  // namespace slipstream::runner
