// Starts, signals and waits for child processes of the program.
#include "tests/support/child.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace slipstream::tests {

std::string Child::program() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "slipstream";
}

std::string Child::launcher() {
  return MPI_LAUNCHER;
}

std::vector<std::string> Child::launch_words(int ranks) {
  // Open MPI has to be told that it may run as root, with more ranks than cores, and without binding them.
  return {"env",
          "OMPI_ALLOW_RUN_AS_ROOT=1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_rmaps_base_oversubscribe=1",
          "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
          "OMPI_MCA_pml=ob1",
          "OMPI_MCA_btl=self,vader",
          launcher(),
          "--bind-to",
          "none",
          "-n",
          std::to_string(ranks)};
}

std::string Child::launch_line(int ranks) {
  std::string line;
  for (const std::string& word : launch_words(ranks)) line += '\'' + word + "' ";
  return line;
}

Child::Child(std::vector<std::string> arguments, int ranks) : is_launcher_(ranks > 0) {
  arguments.insert(arguments.begin(), Child::program());
  if (is_launcher_) {
    const std::vector<std::string> words = launch_words(ranks);
    arguments.insert(arguments.begin(), words.begin(), words.end());
  }
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&id_, pointers[0], &files, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
}

Child::~Child() {
  send(is_launcher_ ? SIGTERM : SIGKILL).wait();
}

Child& Child::send(int signal) {
  if (status_) return *this;
  kill(id_, signal);
  // Its threads stop one by one, and may write files until then.
  siginfo_t change{};
  if (signal == SIGSTOP) waitid(P_PID, id_, &change, WSTOPPED | WEXITED | WNOWAIT);
  return *this;
}

int Child::wait() {
  reap(0);
  return status_.value_or(-1);
}

Child& Child::wait_for(const io::Path& file) {
  for (; !status_ && !std::filesystem::exists(file); reap(WNOHANG))
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  return *this;
}

void Child::reap(int options) {
  if (int status = 0; !status_ && waitpid(id_, &status, options) == id_)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

std::vector<pid_t> processes_here() {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::error_code gone;
    if (std::filesystem::read_symlink(entry.path() / "exe", gone) == Child::program() &&
        std::filesystem::read_symlink(entry.path() / "cwd", gone) == std::filesystem::current_path())
      found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

}  // namespace slipstream::tests
