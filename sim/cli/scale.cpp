// `slipstream scale`. It checks all counts before the first run, and updates its files after each point.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>

#include "sim/bench/measure.hpp"
#include "sim/cli/commands.hpp"
#include "sim/cli/machine.hpp"
#include "sim/cli/scale_counts.hpp"
#include "sim/cli/scale_report.hpp"
#include "sim/runner/job.hpp"
#include "sim/runner/loading.hpp"
#include "sim/runner/output_folder.hpp"
#include "sim/runner/stop_signals.hpp"

namespace slipstream::cli {
namespace {

/// This case writes what a movie would need: a frequent slice, and an occasional coarse volume.
std::string built_in_case(int side) {
  return fmt::format(R"toml(model = "flow"
grid = {{ size = ["2*pi", "2*pi", "2*pi"], cells = [{0}, {0}, {0}] }}
time.steps = 50000
flow.viscosity = 0.01
initial.velocity = ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
boundary.default.type = "periodic"
output.plane = {{ slice.y = 1, every_steps = 10 }}
output.volume = {{ stride = 4, every_steps = 50 }}
)toml",
                     side);
}

engine::Warnings warnings_of(const engine::RunSetup& setup) {
  engine::Warnings warnings = setup.context.warnings;
  const auto steps = static_cast<double>(setup.model().clock.steps);
  for (const engine::Output& output : setup.input().outputs) {
    if (output.schedule.period < steps) continue;
    warnings.push_back(fmt::format(
        "output.{} has a frame every {:.0f} steps, so {:.0f} steps do not show its cost; raise --steps",
        output.series.name, output.schedule.period, steps));
  }
  return warnings;
}

class Scale {
 public:
  explicit Scale(const ScaleOptions& options)
      : options_(options),
        comm_(*options.comm),
        devices_(engine::each_device({options.devices, {}}, &warnings_, comm_)),
        on_gpu_(devices_.front().devices != "cpu"),
        counts_(options.counts.begin(), options.counts.end()) {
    const bool is_built_in = options.case_file.empty();
    if (is_built_in) options_.case_file = "scale";
    text_ = is_built_in ? built_in_case(on_gpu_ ? 512 : 96) : config::Document::read(options.case_file);
    name_ = is_built_in ? "a periodic box" : options.case_file.filename();
    options_.folder = runner::output_root(options_);
    runner::require_same_on_all_ranks(
        comm_,
        fmt::format("{} {} {} {} {} {} {} {}", options.devices, text_, fmt::join(options.overrides, " "),
                    options_.folder.string(), fmt::join(counts_, " "), options.weak,
                    options.steps.value_or(0), options.repeats));
    const double fewest = 1 / comm_.max(1.0 / static_cast<double>(devices_.size()));
    allocation_ = {comm_.size(), static_cast<int>(std::lround(fewest))};
    if (counts_.empty()) counts_ = allocation_.usual_counts();
    for (const int count : counts_) {
      const int ranks = allocation_.ranks_for(count);
      if (!communicators_.contains(ranks)) communicators_[ranks] = comm_.first_ranks(ranks);
    }
  }

  int run(const Console& console) {
    runner::ProgressDisplay display(console, options_.quiet);
    display.stage("Reading the case");
    for (const int count : counts_) {
      if (communicator_of(count) == nullptr) continue;
      const engine::RunSetup setup = read(count, true);
      engine::plan_memory(setup, engine::open_devices(setup, placement(count)));
    }
    if (comm_.is_root())
      std::ranges::copy(warnings_of(read(*counts_.begin(), true)), std::back_inserter(warnings_));
    if (const std::string problem = engine::binding_problem(comm_); !problem.empty())
      warnings_.push_back(problem);
    display.print(runner::format_warnings(comm_.all_gather_unique(warnings_), 0));
    const std::unique_ptr<io::FolderLock> lock = runner::lock_folder(options_.folder, comm_);
    for (const io::Path& file : {csv_file(), svg_file()}) {
      if (comm_.is_root() && !options_.overwrite && std::filesystem::exists(file))
        throw config::InputError(file.string() +
                                 " is there already; add --overwrite to replace it, or choose another --out");
    }
    const runner::StopSignals signals;
    Study study = begin_study();
    const int status = measure(study, display);
    display.follow({});
    if (study.points.empty() || !comm_.is_root()) return status;
    console.out << study_table(study)
                << fmt::format("\nWrote {} and {}\n", csv_file().string(), svg_file().string());
    if (const std::string fault = study_fault(study); !fault.empty()) throw std::runtime_error(fault);
    return status;
  }

 private:
  io::Path csv_file() const { return options_.folder / "scaling.csv"; }
  io::Path svg_file() const { return options_.folder / "scaling.svg"; }
  /// The folder has a fixed name, so that the next study removes what a killed one has left behind.
  io::Path frames_folder() const { return options_.folder / ".scaling-frames"; }

  /// Returns null if this rank takes no part in the runs with that count.
  io::Communicator* communicator_of(int count) const {
    return communicators_.at(allocation_.ranks_for(count)).get();
  }

  engine::Placement placement(int count) const {
    const int own = count / allocation_.ranks_for(count);
    return engine::joined(devices_, own, own);
  }

  /// Reads the case for a partition count, with its full number of steps.
  engine::RunSetup read_whole(int count, bool with_output, CaseOptions& options) const {
    const engine::RunSetup given = runner::load_case(options, text_);
    if (options_.weak)
      std::ranges::copy(bench::lengthening(given, count), std::back_inserter(options.overrides));
    if (!with_output || given.input().outputs.empty())
      options.overrides.emplace_back(with_output ? "io.mode=async" : "io.mode=off");
    return runner::load_case(options, text_);
  }

  engine::RunSetup read(int count, bool with_output) const {
    CaseOptions options = options_;
    const engine::RunSetup whole = read_whole(count, with_output, options);
    const std::int64_t steps =
        options_.steps.value_or(std::clamp<std::int64_t>(whole.model().clock.steps, 1, on_gpu_ ? 200 : 50));
    options.overrides.push_back(fmt::format("time.steps={}", steps));
    engine::RunSetup setup = runner::load_case(options, text_);
    // The shortened run keeps the whole run's frame intervals, even where the case gives a number of frames.
    setup = setup.with_input([&](engine::Case& input) {
      for (std::size_t stream = 0; stream < input.outputs.size(); ++stream)
        input.outputs[stream].schedule.period = whole.input().outputs[stream].schedule.period;
    });
    setup.context.comm = communicator_of(count);
    return setup;
  }

  Study begin_study() const {
    gpu::Devices used;
    const int largest = *counts_.rbegin();
    for (const engine::Placement& device : devices_) {
      if (communicator_of(largest) != nullptr && std::ssize(used) < *placement(largest).partitions)
        used.push_back(engine::open_device(device));
    }
    return {name_, options_.weak, describe_machine(used, comm_), describe_links(used, comm_)};
  }

  /// Adds a point to the study and its files, and returns an exit status.
  int add_point(Study& study, int count, bool with_output, runner::ProgressDisplay& display) {
    const double runs = 2.0 * static_cast<double>(counts_.size()) * (options_.repeats + 2);
    engine::RunSetup setup = read(count, with_output);
    try {
      auto point = bench::measure_point(setup, placement(count), options_.repeats, frames_folder(),
                                        runner::StopSignals::requested(),
                                        [&] { display.stage("Measuring", runs_begun_++ / runs); });
      if (!point) return runner::StopSignals::exit_status();
      CaseOptions options = options_;
      point->case_steps = read_whole(count, with_output, options).model().clock.steps;
      study.points.push_back(*point);
    } catch (const bench::InvalidRun& error) {
      display.print(fmt::format("at a count of {}, {}\n", count, error.what()));
      return diverged;
    }
    if (comm_.is_root()) {
      io::publish_text(csv_file(), study_csv(study));
      io::publish_text(svg_file(), study_svg(study));
    }
    return done;
  }

  int measure(Study& study, runner::ProgressDisplay& display) {
    std::optional<io::TemporaryFolder> frames;
    if (comm_.is_root()) frames.emplace(options_.folder, frames_folder().filename());
    for (const int count : counts_) {
      for (const bool with_output : {false, true}) {
        const int own =
            communicator_of(count) == nullptr ? done : add_point(study, count, with_output, display);
        comm_.barrier();  // A rank that takes no part may get its signal while it waits here.
        if (const auto status =
                static_cast<int>(comm_.max(std::max(own, runner::StopSignals::exit_status())));
            status != done)
          return status;
      }
    }
    return done;
  }

  ScaleOptions options_;
  io::Communicator& comm_;
  engine::Warnings warnings_;
  std::vector<engine::Placement> devices_;
  bool on_gpu_;
  std::set<int> counts_;
  std::string text_;
  std::string name_;
  Allocation allocation_;
  std::map<int, std::unique_ptr<io::Communicator>> communicators_;  ///< The key is the number of ranks.
  int runs_begun_ = 0;
};

}  // namespace

int scale(const ScaleOptions& options, const Console& console) {
  return Scale(options).run(console);
}

}  // namespace slipstream::cli
