// Runs the program as a child process, either directly or under the MPI launcher.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "io/files/atomic_file.hpp"

namespace slipstream::tests {

/// Owns a child process, whose output all goes to the file "log". The destructor ends the process.
class Child {
 public:
  /// If `ranks` is positive, the child is the MPI launcher, which starts that many ranks of the program.
  explicit Child(std::vector<std::string> arguments, int ranks = 0);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  static std::string program();
  /// Returns the path of the MPI launcher, or an empty string in a build without MPI.
  static std::string launcher();
  /// Returns the arguments to put before a program's name to start it on `ranks` ranks.
  static std::vector<std::string> launch_words(int ranks);

  /// Returns launch_words() as one line, quoted for the shell.
  static std::string launch_line(int ranks);

  Child& send(int signal);
  /// Waits for the process to end. Returns its exit status, or minus the number of the signal that killed it.
  int wait();
  /// Waits until `file` exists or the process ends.
  Child& wait_for(const io::Path& file);

 private:
  void reap(int options);

  bool is_launcher_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// Returns the program's running processes whose working directory is the current folder.
std::vector<pid_t> processes_here();

}  // namespace slipstream::tests
