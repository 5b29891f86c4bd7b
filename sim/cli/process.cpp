// Sets a process up for the command line: its signals and its terminal.
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "gpu/cuda/device.hpp"
#include "sim/cli/commands.hpp"

namespace slipstream::cli {
namespace {

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool log_is_a_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

int run_program(int count, char** arguments, const Models& models) {
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding `ulimit -f` is then a write error, like a full disk.
  // Ctrl-C also ends a `tee` that reads the log, but the run must survive to write its checkpoint.
  std::signal(SIGPIPE, SIG_IGN);
  gpu::cuda::allow_many_streams();
  return dispatch({arguments + 1, arguments + count},
                  {std::cout, std::cerr, log_is_a_terminal() ? terminal_columns : nullptr},
                  {std::filesystem::path(arguments[0]).filename(), models});
}

}  // namespace slipstream::cli
