// `slipstream scale`. Every count is checked before the first is run, and the files grow with each point.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <set>

#include "gpu/cpu/device.hpp"
#include "gpu/cuda/device.hpp"
#include "sim/bench/measure.hpp"
#include "sim/cli/destination.hpp"
#include "sim/cli/job.hpp"
#include "sim/cli/loading.hpp"
#include "sim/cli/machine.hpp"
#include "sim/cli/scale_report.hpp"
#include "sim/cli/stop_signals.hpp"

namespace slipstream::cli {
namespace {

/// Its output is what a movie would need: a frequent slice, and now and then a coarse volume.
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

engine::Warnings warnings_of(const engine::Case& setup) {
  engine::Warnings warnings = setup.warnings;
  const auto steps = static_cast<double>(setup.traits().clock.steps);
  for (const engine::Output& output : setup.outputs) {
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
        devices_(engine::each_device({options.devices, {}})),
        on_gpu_(devices_.front().devices != "cpu"),
        counts_(options.counts.begin(), options.counts.end()) {
    const bool is_built_in = options.case_file.empty();
    if (is_built_in) options_.case_file = "scale";
    text_ = is_built_in ? built_in_case(on_gpu_ ? 512 : 96) : config::Document::read(options.case_file);
    name_ = is_built_in ? "a periodic box" : options.case_file.filename();
    options_.folder = output_root(options_);
    if (!counts_.empty()) return;
    const auto present = static_cast<int>(devices_.size());
    counts_ = present == 1 ? std::set{1, 2, 4} : std::set{1, 2, 3, 4, 6, 8, 12, present};
    if (present > 1) counts_.erase(counts_.upper_bound(present), counts_.end());
  }

  int run(const Console& console) {
    ProgressDisplay display(console, options_.quiet);
    display.stage("Reading the case");
    for (const int count : counts_) {
      const engine::Case setup = read(count, true);
      engine::plan_memory(setup, engine::open_devices(setup, placement(count)));
    }
    display.print(format_warnings(warnings_of(read(*counts_.begin(), true)), 0));
    const std::unique_ptr<io::FolderLock> lock = lock_folder(options_.folder);
    for (const io::Path& file : {csv_file(), svg_file()}) {
      if (!options_.overwrite && std::filesystem::exists(file))
        throw config::InputError(file.string() +
                                 " is there already; add --overwrite to replace it, or choose another --out");
    }
    const StopSignals signals;
    Study study = begin_study();
    const int status = measure(study, display);
    display.follow({});
    if (study.points.empty()) return status;
    console.out << study_table(study)
                << fmt::format("\nWrote {} and {}\n", csv_file().string(), svg_file().string());
    if (const std::string fault = study_fault(study); !fault.empty()) throw std::runtime_error(fault);
    return status;
  }

 private:
  io::Path csv_file() const { return options_.folder / "scaling.csv"; }
  io::Path svg_file() const { return options_.folder / "scaling.svg"; }

  engine::Placement placement(int count) const {
    std::vector<std::string> names;
    for (const engine::Placement& device : devices_) {
      if (std::ssize(names) < count) names.push_back(device.devices);
    }
    return {fmt::to_string(fmt::join(names, ",")), count};
  }

  engine::Case read(int count, bool with_output) const {
    CaseOptions options = options_;
    const engine::Case given = load_case(options, text_);
    if (options_.weak)
      std::ranges::copy(bench::lengthening(given, count), std::back_inserter(options.overrides));
    if (!with_output || given.outputs.empty())
      options.overrides.emplace_back(with_output ? "io.mode=async" : "io.mode=off");
    const engine::Case whole = load_case(options, text_);
    const std::int64_t steps =
        options_.steps.value_or(std::clamp<std::int64_t>(whole.traits().clock.steps, 1, on_gpu_ ? 200 : 50));
    options.overrides.push_back(fmt::format("time.steps={}", steps));
    engine::Case setup = load_case(options, text_);
    // Frames come as often as in the whole run, also those that are so many to a run.
    for (std::size_t stream = 0; stream < setup.outputs.size(); ++stream)
      setup.outputs[stream].schedule.period = whole.outputs[stream].schedule.period;
    return setup;
  }

  Study begin_study() const {
    gpu::Devices used;
    for (const engine::Placement& device : devices_) {
      if (std::ssize(used) < *counts_.rbegin())
        used.push_back(on_gpu_ ? gpu::cuda::open_device(std::stoi(device.devices)) : gpu::cpu::open_device());
    }
    return {name_, options_.weak, describe_machine(used), describe_links(used)};
  }

  int measure(Study& study, ProgressDisplay& display) const {
    const double runs = 2.0 * static_cast<double>(counts_.size()) * (options_.repeats + 2);
    int begun = 0;
    for (const int count : counts_) {
      for (const bool with_output : {false, true}) {
        engine::Case setup = read(count, with_output);
        try {
          const auto point = bench::measure_point(setup, placement(count), options_.repeats, options_.folder,
                                                  StopSignals::requested(),
                                                  [&] { display.stage("Measuring", begun++ / runs); });
          if (!point) return StopSignals::exit_status();
          study.points.push_back(*point);
        } catch (const bench::SpoiltRun& error) {
          display.print(fmt::format("at a count of {}, {}\n", count, error.what()));
          return diverged;
        }
        io::publish_text(csv_file(), study_csv(study));
        io::publish_text(svg_file(), study_svg(study));
      }
    }
    return done;
  }

  ScaleOptions options_;
  std::vector<engine::Placement> devices_;
  bool on_gpu_;
  std::set<int> counts_;
  std::string text_;
  std::string name_;
};

}  // namespace

int scale(const ScaleOptions& options, const Console& console) {
  return Scale(options).run(console);
}

}  // namespace slipstream::cli
