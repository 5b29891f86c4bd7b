// The program as a process of its own, alone or under MPI's launcher.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "io/files/atomic_file.hpp"

namespace slipstream::tests {

/// All that it prints goes into the file "log". It is ended with this object.
class Child {
 public:
  /// With `ranks`, the process is the launcher.
  explicit Child(std::vector<std::string> arguments, int ranks = 0);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  static std::string program();
  /// Empty in a build without MPI.
  static std::string launcher();
  /// What goes before a program, to start so many of it.
  static std::vector<std::string> launch_words(int ranks);

  /// The same as a line for the shell.
  static std::string launch_line(int ranks);

  Child& send(int signal);
  /// The exit status, or minus the signal that killed it.
  int wait();
  /// Or for its end.
  Child& wait_for(const io::Path& file);

 private:
  void reap(int options);

  bool is_launcher_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// The live processes of the program that work in the current folder.
std::vector<pid_t> processes_here();

}  // namespace slipstream::tests
