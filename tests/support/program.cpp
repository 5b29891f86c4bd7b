// Runs commands for the tests, and reads and writes their files.
#include "tests/support/program.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/cli/commands.hpp"

namespace slipstream::tests {

Reply slipstream(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream log;
  const int status = cli::dispatch(arguments, {out, log});
  return {status, out.str(), log.str()};
}

Reply shell(const std::string& command) {
  std::FILE* pipe = popen(("exec 2>&1 </dev/null; " + command).c_str(), "r");
  if (pipe == nullptr) throw std::system_error(errno, std::generic_category(), command);
  Reply reply;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) reply.out += static_cast<char>(letter);
  const int status = pclose(pipe);
  reply.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return reply;
}

std::string read_file(const io::Path& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << "cannot read " << path;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void write_file(const io::Path& path, std::string_view text) {
  io::make_folder(std::filesystem::absolute(path).parent_path());
  io::TextFile(path).append(text);
}

std::vector<std::string> list_files(const io::Path& folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace slipstream::tests
