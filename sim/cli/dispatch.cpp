// The command line.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "config/error.hpp"
#include "sim/cli/commands.hpp"

namespace slipstream::cli {
namespace {

void add_placement(CLI::App& command, engine::Placement& placement) {
  constexpr int most_partitions = 1024;
  command.add_option("--devices", placement.devices, "auto, cpu, or GPU numbers such as 0,1")
      ->capture_default_str();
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
  command->footer("Example: slipstream check tunnel.toml --set grid.spacing=0.005 --out out/voxels");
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
  command->footer("Example: slipstream run cavity.toml --set flow.viscosity=2e-3 --out out/re500");
  return command;
}

CLI::App* add_sweep(CLI::App& app, SweepOptions& options) {
  CLI::App* command = app.add_subcommand("sweep", "Run a case with several values, side by side");
  command->add_option("--vary", options.variations, "A key and its values; several make a grid")
      ->required()
      ->type_name("KEY=V1,V2,...")
      ->allow_extra_args(false);
  add_run_flags(*command, options);
  command->footer("Example: slipstream sweep cavity.toml --vary flow.viscosity=1e-3,2e-3,4e-3");
  return command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App* command = app.add_subcommand("bench", "Measure the speed beside this machine's limits");
  command->add_option(
      "name", options.names,
      "box256, box512, cavity, plane, tunnel, output, disk, heat, watch or small; default all");
  command->add_flag("--json", options.json, "Print JSON");
  command->add_option("--out", options.folder, "A folder on the disk to test; the frames are removed again")
      ->type_name("DIR")
      ->capture_default_str();
  add_placement(*command, options.placement);
  command->add_option("--shrink", options.shrink, "Divide each side of the grids by this")
      ->check(CLI::Range(1, 8));
  command->footer("Example: slipstream bench box256 output --out /scratch");
  return command;
}

int parse_and_run(std::vector<std::string> arguments, const Console& console) {
  CLI::App app("Flow and heat simulation on all your GPUs, from a case file to a ParaView series.",
               "slipstream");
  app.set_version_flag("--version", "slipstream " SLIPSTREAM_VERSION);
  app.require_subcommand(0, 1);
  app.footer("To start: slipstream example cavity > cavity.toml && slipstream run cavity.toml");
  RunOptions run_options;
  SweepOptions sweep_options;
  CheckOptions check_options;
  BenchOptions bench_options;
  std::string example_name;
  const CLI::App* run_command = add_run(app, run_options);
  const CLI::App* sweep_command = add_sweep(app, sweep_options);
  const CLI::App* check_command = add_check(app, check_options);
  const CLI::App* bench_command = add_bench(app, bench_options);
  const CLI::App* devices_command =
      app.add_subcommand("devices", "List the GPUs, their memory and their peer links");
  CLI::App* example_command = app.add_subcommand("example", "List the built-in cases, or print one");
  example_command->add_option("name", example_name, "The case to print");

  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.log) == 0 ? done : bad_input;
  }
  if (run_command->parsed()) return run(run_options, console);
  if (sweep_command->parsed()) return sweep(sweep_options, console);
  if (check_command->parsed()) return check(check_options, console);
  if (bench_command->parsed()) return bench(bench_options, console);
  if (devices_command->parsed()) return devices(console);
  if (example_command->parsed()) return example(example_name, console);
  console.log << app.help();
  return bad_input;
}

}  // namespace

int dispatch(std::vector<std::string> arguments, const Console& console) {
  try {
    const int status = parse_and_run(std::move(arguments), console);
    if (!console.out.flush() && status == done)
      throw std::runtime_error("cannot write to the standard output");
    return status;
  } catch (const config::InputError& error) {
    console.log << error.what() << '\n';
    return bad_input;
  } catch (const std::bad_alloc&) {
    console.log << "the host has run out of memory\n";
  } catch (const std::exception& error) {
    console.log << error.what() << '\n';
  }
  return machine_failed;
}

}  // namespace slipstream::cli
