// Joins the other ranks, runs the command, and turns its errors into an exit status.
#include <fmt/format.h>

#include <sstream>

#include "config/error.hpp"
#include "io/workers.hpp"
#include "sim/cli/command_line.hpp"

namespace slipstream::cli {
namespace {

int run_command(CommandLine& line, io::Team& team, const Console& console) {
  line.run.team = line.scale.team = line.doctor.team = &team;
  line.run.quiet = line.run.quiet || !team.leads();
  line.scale.quiet = line.scale.quiet || !team.leads();
  if (line.command == "run") return run(line.run, console);
  if (line.command == "scale") return scale(line.scale, console);
  if (line.command == "doctor") return doctor(line.doctor, console);
  if (team.size() > 1) {
    throw config::InputError(fmt::format(
        "{} does not span several ranks; start it without mpirun, or add --mpi off to run it in each task",
        line.command));
  }
  if (line.command == "sweep") return sweep(line.sweep, console);
  if (line.command == "check") return check(line.check, console);
  if (line.command == "bench") return bench(line.bench, console);
  if (line.command == "devices") return devices(line.json, console);
  return example(line.example, console);
}

/// Turns an exception into a message and an exit status, and tells the other ranks.
template <class Work>
int reporting(const Console& console, io::Team& team, const Work& work) {
  const auto report = [&](const char* message, bool is_bad_input) {
    team.fail({message, is_bad_input});
    console.log << message << std::endl;
    return is_bad_input ? bad_input : machine_failed;
  };
  try {
    return work();
  } catch (const config::InputError& error) {
    return report(error.what(), true);
  } catch (const io::TeamFailure& error) {
    return report(error.what(), error.is_bad_input);
  } catch (const std::bad_alloc&) {
    return report("the host has run out of memory", false);
  } catch (...) {
    return report(io::message_of(std::current_exception()).c_str(), false);
  }
}

/// Returns null if this process runs alone.
std::unique_ptr<io::Team> join(CommandLine& line, const Console& console) {
  try {
    return io::join_launch(line.mpi, io::detect_launch(),
                           [&](const std::string& notice) { console.log << notice << std::endl; });
  } catch (const io::TeamFailure& failure) {
    if (line.command != "doctor") throw;
    line.doctor.launch_problem = failure.what();
    return nullptr;
  }
}

int run_on_team(CommandLine& line, io::Team& team, const Console& console) {
  std::ostringstream unheard;
  const Console own = team.leads() ? console : Console{unheard, unheard};
  return reporting(own, team, [&] {
    const int status = run_command(line, team, own);
    // A failure has been reported, and a signal may have reached only one rank.
    return status == machine_failed ? status : static_cast<int>(team.most(status));
  });
}

}  // namespace

int dispatch(std::vector<std::string> arguments, const Console& console, const Program& program) {
  return reporting(console, io::Team::alone(), [&] {
    CommandLine line = parse_command_line(std::move(arguments), program, console);
    const std::unique_ptr<io::Team> team = line.command.empty() ? nullptr : join(line, console);
    const int status =
        line.command.empty() ? line.status : run_on_team(line, team ? *team : io::Team::alone(), console);
    if (!console.out.flush() && status == done)
      throw std::runtime_error("cannot write to the standard output");
    return status;
  });
}

}  // namespace slipstream::cli
