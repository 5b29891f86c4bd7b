#include "io/mesh/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

namespace slipstream::io {
namespace {

using PipeEnd = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::uintmax_t address_space_in_use() {
  std::uintmax_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// This has no effect where the system already sets a lower limit.
void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur < value) return;
  limit = {value, value};
  setrlimit(resource, &limit);
}

/// Sends the length of the result and then its bytes, so that the parent can tell whether it is complete.
[[noreturn]] void be_child(const std::function<std::string()>& work, const ChildLimits& limits,
                           std::FILE* pipe) {
  // A crash must be silent, with no core file and no stack trace from MPI's handlers.
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) std::signal(signal, SIG_DFL);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_CPU, limits.cpu_seconds);
  lower_limit(RLIMIT_AS, address_space_in_use() + limits.memory_bytes);
  try {
    const std::string result = work();
    const std::size_t size = result.size();
    std::fwrite(&size, sizeof size, 1, pipe);
    std::fwrite(result.data(), 1, size, pipe);
    _exit(std::fflush(pipe) == 0 ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

/// Returns whether all the bytes came.
bool read_from_child(std::FILE* pipe, char* bytes, std::size_t count) {
  std::size_t got = 0;
  do {
    std::clearerr(pipe);
    got += std::fread(bytes + got, 1, count - got, pipe);
  } while (std::ferror(pipe) != 0 && errno == EINTR);
  return got == count;
}

}  // namespace

std::optional<std::string> run_in_child(const std::function<std::string()>& work, const ChildLimits& limits) {
  const auto failure = [] {
    return std::system_error(errno, std::generic_category(), "cannot start a process to read a mesh");
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure();
  PipeEnd reading(fdopen(ends[0], "r"), std::fclose);
  PipeEnd writing(fdopen(ends[1], "w"), std::fclose);
  const pid_t child = reading && writing ? fork() : -1;
  if (child < 0) throw failure();
  if (child == 0) {
    reading.reset();
    be_child(work, limits, writing.get());
  }
  writing.reset();

  std::optional<std::string> result;
  if (std::size_t size = 0; read_from_child(reading.get(), reinterpret_cast<char*>(&size), sizeof size)) {
    result.emplace(size, '\0');
    if (!read_from_child(reading.get(), result->data(), size)) result.reset();
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  return result;
}

}  // namespace slipstream::io
