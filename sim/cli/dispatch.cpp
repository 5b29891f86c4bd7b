// The command line.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "config/error.hpp"
#include "io/workers.hpp"
#include "sim/cli/commands.hpp"

namespace slipstream::cli {
namespace {

constexpr int most_partitions = 1024;

void add_example(CLI::App& command, const std::string& arguments) {
  command.footer("Example: " + command.get_parent()->get_name() + ' ' + command.get_name() + arguments);
}

void add_devices(CLI::App& command, std::string& devices) {
  command.add_option("--devices", devices, "auto, cpu, or GPU numbers such as 0,1")->capture_default_str();
}

void add_placement(CLI::App& command, engine::Placement& placement) {
  add_devices(command, placement.devices);
  command
      .add_option("--partitions", placement.partitions, "Slabs to cut the grid into; default one a device")
      ->check(CLI::Range(1, most_partitions));
}

void add_case(CLI::App& command, CaseOptions& options, const std::string& folder_help) {
  command.add_option("case", options.case_file, "The case file")->required()->type_name("CASE.toml");
  command.add_option("--out", options.folder, folder_help)->type_name("DIR");
  command.add_option("--set", options.overrides, "Change a key of the case; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Say what a run would be, and what is wrong with the case");
  add_case(*command, options, "Write the solid cells and the placed bodies here, for ParaView");
  command->add_flag("--json", options.json, "Print JSON");
  add_example(*command, " tunnel.toml --set grid.spacing=0.005 --out out/voxels");
  return command;
}

void add_run_flags(CLI::App& command, RunOptions& options) {
  add_case(command, options, "The output folder; default out/<case name>");
  add_placement(command, options.placement);
  CLI::Option* overwrite =
      command.add_flag("--overwrite", options.overwrite, "Replace the results in the output folder");
  command.add_flag("--resume", options.resume, "Go on from the newest checkpoint; start if there is none")
      ->excludes(overwrite);
  command.add_flag("--trace", options.trace, "Write trace.json, a timeline for Perfetto");
  command.add_flag("--quiet", options.quiet, "Print only warnings, errors and the result");
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Run a case");
  add_run_flags(*command, options);
  add_example(*command, " cavity.toml --set flow.viscosity=2e-3 --out out/re500");
  return command;
}

CLI::App* add_sweep(CLI::App& app, SweepOptions& options) {
  CLI::App* command = app.add_subcommand("sweep", "Run a case with several values, side by side");
  command->add_option("--vary", options.variations, "A key and its values; several make a grid")
      ->required()
      ->type_name("KEY=V1,V2,...")
      ->allow_extra_args(false);
  add_run_flags(*command, options);
  add_example(*command, " cavity.toml --vary flow.viscosity=1e-3,2e-3,4e-3");
  return command;
}

CLI::App* add_scale(CLI::App& app, ScaleOptions& options) {
  CLI::App* command = app.add_subcommand("scale", "Measure how the speed grows with the number of devices");
  add_case(*command, options,
           "Where scaling.csv and scaling.svg go, on the disk to test; default out/<case name>");
  command->get_option("case")->required(false)->description("The case file; default a periodic box");
  command
      ->add_option("--counts", options.counts,
                   "Numbers of devices; default 1,2,3,4,6,8 as far as there are GPUs")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, most_partitions));
  command->add_flag("--weak", options.weak, "Lengthen the box by the count");
  command
      ->add_option("--steps", options.steps, "In each run; default the case's, up to 200, or 50 on the CPU")
      ->check(CLI::Range(1, 50'000));
  command->add_option("--repeats", options.repeats, "Timed runs for each point")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  add_devices(*command, options.devices);
  command->add_flag("--overwrite", options.overwrite, "Replace an earlier study in the output folder");
  command->add_flag("--quiet", options.quiet, "Print only warnings, errors and the result");
  add_example(*command, " tunnel.toml --counts 1,2,4,8 --weak");
  return command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App* command = app.add_subcommand("bench", "Measure the speed beside this machine's limits");
  command->add_option("name", options.names,
                      fmt::format("{}; default all", fmt::join(benchmark_names(), ", ")));
  command->add_flag("--json", options.json, "Print JSON");
  command->add_option("--out", options.folder, "A folder on the disk to test; the frames are removed again")
      ->type_name("DIR")
      ->capture_default_str();
  add_placement(*command, options.placement);
  command->add_option("--shrink", options.shrink, "Divide each side of the grids by this")
      ->check(CLI::Range(1, 8));
  add_example(*command, " box256 output --out /scratch");
  return command;
}

int parse_and_run(std::vector<std::string> arguments, const Console& console, const Program& program,
                  io::Team& team) {
  CLI::App app("Simulation on all your GPUs, from a case file to a ParaView series.", program.name);
  app.set_version_flag("--version", "slipstream " SLIPSTREAM_VERSION);
  app.require_subcommand(0, 1);
  app.footer(fmt::format("To start: {0} example cavity > cavity.toml && {0} run cavity.toml", program.name));
  RunOptions run_options;
  SweepOptions sweep_options;
  ScaleOptions scale_options;
  CheckOptions check_options;
  BenchOptions bench_options;
  std::string example_name;
  run_options.models = sweep_options.models = scale_options.models = check_options.models = program.models;
  const CLI::App* run_command = add_run(app, run_options);
  const CLI::App* sweep_command = add_sweep(app, sweep_options);
  const CLI::App* scale_command = add_scale(app, scale_options);
  const CLI::App* check_command = add_check(app, check_options);
  const CLI::App* bench_command = add_bench(app, bench_options);
  CLI::App* devices_command =
      app.add_subcommand("devices", "List the GPUs, their memory and their peer links");
  CLI::App* example_command = app.add_subcommand("example", "List the built-in cases, or print one");
  example_command->add_option("name", example_name, "The case to print");
  add_example(*devices_command, "");
  add_example(*example_command, " vortex_street > street.toml");

  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.log) == 0 ? done : bad_input;
  }
  run_options.team = &team;
  run_options.quiet = run_options.quiet || !team.leads();
  if (run_command->parsed()) return run(run_options, console);
  if (team.size() > 1)
    throw config::InputError(
        fmt::format("only `{} run` spans several ranks; start this without mpirun", program.name));
  if (sweep_command->parsed()) return sweep(sweep_options, console);
  if (scale_command->parsed()) return scale(scale_options, console);
  if (check_command->parsed()) return check(check_options, console);
  if (bench_command->parsed()) return bench(bench_options, console);
  if (devices_command->parsed()) return devices(console);
  if (example_command->parsed()) return example(example_name, console);
  console.log << app.help();
  return bad_input;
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

int dispatch_on(io::Team& team, std::vector<std::string> arguments, const Console& console,
                const Program& program) {
  std::ostringstream unheard;
  const Console own = team.leads() ? console : Console{unheard, unheard};
  return reporting(own, team, [&] {
    const int status = parse_and_run(std::move(arguments), own, program, team);
    if (!own.out.flush() && status == done) throw std::runtime_error("cannot write to the standard output");
    // A failure has been reported, and a signal may have reached only one rank.
    return status == machine_failed ? status : static_cast<int>(team.most(status));
  });
}

}  // namespace

int dispatch(std::vector<std::string> arguments, const Console& console, const Program& program) {
  const config::Names writing{"run", "sweep", "scale", "bench", "check"};
  if (io::launched_ranks() <= 1 || arguments.empty() || std::ranges::count(writing, arguments[0]) == 0)
    return dispatch_on(io::Team::alone(), std::move(arguments), console, program);
  return reporting(console, io::Team::alone(),
                   [&] { return dispatch_on(*io::join_ranks(), std::move(arguments), console, program); });
}

}  // namespace slipstream::cli
