// Turns SIGINT, SIGTERM, SIGHUP and SIGUSR1 into a request to stop at a step.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace slipstream::runner {

/// Catches them while it lives, but a second SIGINT ends the program at once. Only one may live at a time.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static const std::atomic<bool>& requested();
  /// For a run that has stopped early: 128 and the signal's number, or 0 if there was none.
  static int exit_status();

 private:
  std::array<struct sigaction, 4> before_{};
};

}  // namespace slipstream::runner
