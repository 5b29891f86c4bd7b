// The subcommands. Each returns the program's exit status, and throws InputError for bad input.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "sim/engine/placement.hpp"
#include "sim/models/models.hpp"

namespace slipstream::cli {

enum ExitStatus : int { done = 0, machine_failed = 1, bad_input = 2, diverged = 3, after_signal = 128 };

/// Results go to `out`; progress, warnings and errors to `log`.
struct Console {
  std::ostream& out;
  std::ostream& log;
  std::function<int()> columns{};  ///< Empty unless the log is a terminal.
};

using Models = std::vector<engine::ModelType>;

struct CaseOptions {
  Models models = built_in_models();
  std::filesystem::path case_file;
  std::vector<std::string> overrides;
  std::filesystem::path folder;  ///< If it is empty, `run` takes out/<case name>, and `check` writes nothing.
};

struct CheckOptions : CaseOptions {
  bool json = false;
};

struct RunOptions : CaseOptions {
  engine::Placement placement;
  bool overwrite = false;
  bool resume = false;
  bool trace = false;
  bool quiet = false;
  io::Team* team = &io::Team::alone();
};

struct SweepOptions : RunOptions {
  std::vector<std::string> variations;
};

/// Without a case file, it takes a built-in case.
struct ScaleOptions : CaseOptions {
  std::vector<int> counts;  ///< Empty for the usual ones up to all devices.
  std::string devices = "auto";
  std::optional<int> steps;
  int repeats = 3;
  bool weak = false;
  bool overwrite = false;
  bool quiet = false;
  io::Team* team = &io::Team::alone();
};

struct DoctorOptions {
  std::filesystem::path folder = "out";
  std::string devices = "auto";
  bool json = false;
  io::Team* team = &io::Team::alone();
  std::string launch_problem;  ///< Why this process could not join the launcher's other tasks.
};

struct BenchOptions {
  std::vector<std::string> names;  ///< Empty for all.
  std::filesystem::path folder = "out";
  engine::Placement placement;
  int shrink = 1;
  bool json = false;
};

std::vector<std::string> benchmark_names();

int run(const RunOptions& options, const Console& console);
int sweep(const SweepOptions& options, const Console& console);
int scale(const ScaleOptions& options, const Console& console);
int check(const CheckOptions& options, const Console& console);
int bench(const BenchOptions& options, const Console& console);
int doctor(const DoctorOptions& options, const Console& console);
int devices(bool json, const Console& console);
/// An empty name lists the examples.
int example(const std::string& name, const Console& console);

struct Program {
  std::string name = "slipstream";
  Models models = built_in_models();
};

/// Parses the words after the program's name, runs the command, and reports any error. It does not throw.
int dispatch(std::vector<std::string> arguments, const Console& console, const Program& program = {});

/// All of `main`.
int run_program(int count, char** arguments, const Models& models);

}  // namespace slipstream::cli
