// Turns SIGINT, SIGTERM, SIGHUP and SIGUSR1 into a request to stop at a step.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace slipstream::runner {

/// Catches those signals while it lives, but a second SIGINT ends the program at once. Create one at a time.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static const std::atomic<bool>& requested();
  /// Returns the status of an interrupted run: 128 plus the signal's number, or 0 if no signal came.
  static int exit_status();

 private:
  std::array<struct sigaction, 4> before_{};
};

}  // namespace slipstream::runner
