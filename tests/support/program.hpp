// Runs the program's commands as a user does, in a temporary folder.
#pragma once

#include <gtest/gtest.h>

#include "io/files/atomic_file.hpp"

namespace slipstream::tests {

struct Reply {
  int status = 0;
  std::string out;
  std::string log;
};

Reply slipstream(const std::vector<std::string>& arguments);
/// Runs a command line with sh. Both its standard output and its standard error are returned in `out`.
Reply shell(const std::string& command);

std::string read_file(const io::Path& path);
/// Writes a file, and creates any missing parent folders.
void write_file(const io::Path& path, std::string_view text);
/// Returns the sorted paths of all files under a folder, relative to that folder.
std::vector<std::string> list_files(const io::Path& folder);

/// Makes an empty temporary folder the working directory for the lifetime of this object.
class EmptyFolder {
 public:
  EmptyFolder() { std::filesystem::current_path(folder_.path()); }
  ~EmptyFolder() { std::filesystem::current_path(before_); }

 private:
  io::Path before_ = std::filesystem::current_path();
  io::TemporaryFolder folder_;
};

class InEmptyFolder : public testing::Test {
  EmptyFolder folder_;
};

}  // namespace slipstream::tests
