// Uses the command line as a user does, in a folder of the test's own.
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
/// Runs a line of sh. All that it prints is in `out`.
Reply shell(const std::string& command);

std::string read_file(const io::Path& path);
/// Makes the folders that it needs.
void write_file(const io::Path& path, std::string_view text);
/// All files under a folder, relative to it and sorted.
std::vector<std::string> list_files(const io::Path& folder);

/// Makes an empty folder the current one while it lives.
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
