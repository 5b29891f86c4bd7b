#include "io/comm/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace slipstream::io {

Launch detect_launch(const Environment& environment, bool on_terminal) {
  const auto number = [&](const char* name) -> std::optional<int> {
    const char* text = environment(name);
    return text == nullptr ? std::nullopt : std::optional(static_cast<int>(std::strtol(text, nullptr, 10)));
  };
  const auto quote = [&](const char* name) { return fmt::format("{}={}", name, environment(name)); };
  const auto of_size = [&](const char* name, bool offers_mpi) {
    return *number(name) > 1 ? Launch{quote(name), *number(name), offers_mpi} : Launch{};
  };
  // Under mpirun, Slurm's variables describe mpirun's daemons, so mpirun's variables are checked first.
  if (number("OMPI_COMM_WORLD_SIZE")) return of_size("OMPI_COMM_WORLD_SIZE", true);
  const bool is_hydra = number("MPI_LOCALNRANKS").has_value();
  if (on_terminal && number("SLURM_PTY_PORT") && !is_hydra) return {};
  if (number("PMI_SIZE")) return of_size("PMI_SIZE", true);

  // These launchers give a rank's number, or a way to ask for it, but not the size.
  constexpr std::array signs{"PMIX_RANK", "PALS_RANKID", "PMI_RANK", "PMI_PORT"};
  const auto* sign = std::ranges::find_if(signs, [&](const char* name) { return number(name).has_value(); });
  if (number("SLURM_STEP_NUM_TASKS") && !is_hydra)
    return of_size("SLURM_STEP_NUM_TASKS", sign != signs.end());
  if (sign == signs.end()) return {};
  Launch launch{quote(*sign)};
  for (const char* rank : {"PMIX_RANK", "PALS_RANKID", "PMI_RANK", "PMI_ID"})
    launch.min_tasks = std::max(launch.min_tasks, number(rank).value_or(0) + 1);
  for (const char* local_size : {"PALS_LOCAL_SIZE", "MPI_LOCALNRANKS"})
    launch.min_tasks = std::max(launch.min_tasks, number(local_size).value_or(1));
  return launch;
}

Launch detect_launch() {
  return detect_launch(std::getenv, isatty(STDIN_FILENO) == 1 || isatty(STDERR_FILENO) == 1);
}

std::unique_ptr<Communicator> join_launch(MpiMode mode, const Launch& launch,
                                          const std::function<void(const std::string&)>& notify) {
  if (mode == MpiMode::off || (mode == MpiMode::automatic && !launch.is_parallel())) return nullptr;
  if (mode == MpiMode::automatic && !launch.offers_mpi) {
    throw RankFailure(
        fmt::format("srun has started {} tasks without MPI, so each would run the whole case. For one "
                    "run, give srun --mpi=pmix or --mpi=pmi2. For separate runs, give slipstream --mpi off",
                    launch.min_tasks),
        true);
  }
  std::unique_ptr<Communicator> comm = start_mpi([&] {
    notify(fmt::format(
        "Still waiting for the other MPI ranks ({}). If this process is meant to run alone, add --mpi off",
        launch.is_parallel() ? launch.evidence : "--mpi on"));
  });
  if (comm->size() < launch.min_tasks) {
    throw RankFailure(
        fmt::format("the launcher has started several tasks ({}), but MPI joins only {}; use the launcher "
                    "of the MPI that this build was made with, or build again with the launcher's MPI",
                    launch.evidence, comm->size()),
        true);
  }
  return comm;
}

}  // namespace slipstream::io
