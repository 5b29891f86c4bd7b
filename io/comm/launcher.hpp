// Tells from the environment whether a parallel launcher has started this process, and joins the other ranks.
#pragma once

#include <functional>

#include "io/comm/communicator.hpp"

namespace slipstream::io {

struct Launch {
  std::string evidence{};  ///< It quotes the launcher's variable, such as "PMI_SIZE=4", or is empty.
  int min_tasks = 1;       ///< The launcher has started at least this many processes.
  bool offers_mpi = true;  ///< It is false for srun without --mpi.

  /// Returns whether there may be other tasks. Some launchers do not say how many they have started.
  bool is_parallel() const { return !evidence.empty(); }
};

/// Returns a variable's value, or null.
using Environment = std::function<const char*(const char*)>;

/// The tasks of `srun --pty` do not count as a launch for a program that is started from its terminal.
Launch detect_launch(const Environment& environment, bool on_terminal);
Launch detect_launch();

enum class MpiMode { automatic, on, off };

/// Returns null if this process runs alone. A process can join once, and destroying the result waits for all
/// ranks. Calls `notify` if joining is slow. Throws RankFailure if the launcher and MPI do not match.
std::unique_ptr<Communicator> join_launch(MpiMode mode, const Launch& launch,
                                          const std::function<void(const std::string&)>& notify);

/// Initialises MPI, whatever the environment says. It calls `on_delay` once if that takes several seconds.
std::unique_ptr<Communicator> start_mpi(const std::function<void()>& on_delay);

}  // namespace slipstream::io
