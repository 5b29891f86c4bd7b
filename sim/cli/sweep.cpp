// `slipstream sweep`. One thread sets the runs up, as devices have room for them. Each then steps on a thread
// of its own.
#include <fmt/format.h>

#include <boost/thread/concurrent_queues/sync_queue.hpp>
#include <fstream>
#include <list>
#include <numeric>
#include <ostream>
#include <set>
#include <sstream>

#include "config/error.hpp"
#include "gpu/cpu/parallel.hpp"
#include "io/threads/thread_pool.hpp"
#include "sim/cli/commands.hpp"
#include "sim/cli/sweep_table.hpp"
#include "sim/engine/devices/memory_plan.hpp"
#include "sim/report/report.hpp"
#include "sim/report/view_script.hpp"
#include "sim/runner/job.hpp"
#include "sim/runner/loading.hpp"
#include "sim/runner/output_folder.hpp"
#include "sim/runner/stop_signals.hpp"

namespace slipstream::cli {
namespace {

class Sweep {
 public:
  Sweep(const SweepOptions& options, const Console& console)
      : options_(options),
        text_(config::Document::read(options.case_file)),
        variations_(read_variations(options.variations)),
        devices_(engine::each_device(options.placement, &warnings_)),
        display_(console, options) {
    for (std::size_t index = 0; index < variations_.values.size(); ++index)
      runs_.push_back({fmt::format("run_{:03}", index)});
  }

  int run(std::ostream& out) {
    display_.stage("Reading the case");
    require_a_readable_case();
    io::Folder::Contents contents{.trace = options_.trace};
    for (const SweepRun& run : runs_) contents.runs.push_back(run.name);
    const std::unique_ptr<io::FolderLock> lock = runner::lock_folder(runner::output_root(options_));
    const io::Folder folder = runner::choose_run_folder(options_, contents);
    if (options_.resume && folder.holds_a_run() && folder.earlier_contents().runs.empty())
      throw config::InputError(folder.root().string() +
                               " holds a single run, not a sweep; choose another --out");
    display_.print(runner::format_warnings(warnings_, 0));
    if (options_.resume) take_finished_runs();
    const runner::StopSignals signals;
    display_.follow([this] { return progress(); });
    admit();
    if (active_.empty()) {  // No run can be made, or none is left to make, so earlier results stay.
      display_.follow({});
      if (options_.resume) {
        update_table(folder);
        out << sweep_table(variations_, runs_);
      }
      return exit_status();
    }
    options_.resume ? folder.resume() : folder.reset();
    write_view_script(folder);
    for (; !active_.empty(); admit()) {
      start_admitted();
      io::publish_text(folder.sweep_file(), sweep_csv(variations_, runs_));
      collect();
    }
    display_.follow({});
    io::publish_text(folder.sweep_file(), sweep_csv(variations_, runs_));
    out << sweep_table(variations_, runs_)
        << fmt::format("The runs stepped for {:.2f} s. {} has all their columns\n", stepping_seconds(),
                       folder.sweep_file().string());
    if (write_report(folder)) out << fmt::format("Open {} in a browser\n", folder.report_file().string());
    if (options_.trace) {
      io::publish_trace(folder.trace_file(), tracks_);
      out << fmt::format("Open {} in Perfetto\n", folder.trace_file().string());
    }
    return exit_status();
  }

 private:
  struct Active {
    std::size_t number = 0;
    std::size_t device = 0;
    std::unique_ptr<runner::Job> job;
    std::jthread thread{};
  };

  int exit_status() const {
    return std::max(status_, next_ < runs_.size() ? runner::StopSignals::exit_status() : done);
  }

  RunOptions options_of(std::size_t number) const {
    RunOptions result = options_;
    result.folder = runner::output_root(options_) / runs_[number].name;
    for (std::size_t key = 0; key < variations_.keys.size(); ++key)
      result.overrides.push_back(variations_.keys[key] + '=' + variations_.values[number][key]);
    return result;
  }

  /// A mistake that all the runs share is reported once.
  void require_a_readable_case() const {
    std::exception_ptr first;
    for (std::size_t number = 0; number < runs_.size(); ++number) {
      try {
        runner::load_case(options_of(number), text_);
        return;
      } catch (const config::InputError&) {
        if (!first) first = std::current_exception();
      }
    }
    std::rethrow_exception(first);
  }

  /// Sets up all the runs that have room before any of them starts: allocating would hold up those that step.
  void admit() {
    while (next_ < runs_.size() && !runner::StopSignals::requested() && !is_out_of_time_) {
      if (runs_[next_].status != SweepRun{}.status) {
        ++next_;
        continue;
      }
      const auto give_up = [&](const char* status, int exit_status) {
        runs_[next_].status = status;
        runs_[next_].message = io::message_of(std::current_exception());
        close(runs_[next_], exit_status);
      };
      try {
        if (!set_up_next()) break;
      } catch (const config::InputError&) {
        give_up("refused", bad_input);
      } catch (...) {
        give_up("failed", machine_failed);
      }
      ++next_;
    }
  }

  void start_admitted() {
    for (Active& active : active_) {
      if (active.thread.joinable()) continue;
      active.thread = std::jthread([this, &active] {
        active.job->execute();
        ended_.push(active.number);
      });
    }
  }

  std::ptrdiff_t load(std::size_t device) const {
    return std::ranges::count(active_, device, &Active::device);
  }

  /// The devices that can take another run, with the least loaded first.
  std::vector<std::size_t> open_places() const {
    const int max_load = devices_.front().devices == "cpu" ? std::max(gpu::cpu::thread_count(), 2) : 16;
    std::vector<std::size_t> places(devices_.size());
    std::iota(places.begin(), places.end(), 0);
    std::erase_if(places, [&](std::size_t device) {
      return failed_devices_.contains(device) || load(device) >= max_load;
    });
    std::ranges::stable_sort(places, {}, [&](std::size_t device) { return load(device); });
    return places;
  }

  /// Does `work` on a device. If the device fails, the sweep goes on without it, unless it is the last one.
  template <class Work>
  void try_on(std::size_t device, const Work& work) {
    try {
      work();
    } catch (const gpu::DeviceFailure& error) {
      if (failed_devices_.size() + 1 == devices_.size()) throw;
      failed_devices_.insert(device);
      display_.print(fmt::format("warning: {}; the sweep goes on without that GPU\n", error.what()));
    }
  }

  /// The least loaded device with room for whole frames. Failing that, it is the idle device with the most
  /// free memory, if that has any room, or if there is no run to wait for.
  std::optional<std::size_t> choose_device(const engine::RunSetup& setup) {
    std::optional<std::size_t> chosen;
    std::size_t max_free = 0;
    for (const std::size_t device : open_places()) {
      bool fits_whole = false;
      try_on(device, [&] {
        const gpu::Devices handles = engine::open_devices(setup, devices_[device]);
        const std::optional<int> parts = engine::frame_parts_if_fits(setup, handles);
        fits_whole = parts == 1;
        if (load(device) > 0 || (!parts && !active_.empty()) || handles[0]->free_bytes() < max_free) return;
        max_free = handles[0]->free_bytes();
        chosen = device;
      });
      if (fits_whole) return device;
    }
    return chosen;
  }

  /// Returns false if the next run has to wait for another run to end.
  bool set_up_next() {
    const RunOptions options = options_of(next_);
    while (!open_places().empty()) {
      done_.clear();
      const engine::Stopwatch since_start;
      std::variant<runner::RunStart, runner::Finished> opened = runner::open_run(options, text_);
      if (const runner::Finished* run = std::get_if<runner::Finished>(&opened)) {
        take_finished(next_, *run);
        return true;
      }
      auto& start = std::get<runner::RunStart>(opened);
      start.setup.context.opened = gpu::now() - stopwatch_.seconds();
      const std::optional<std::size_t> device = choose_device(start.setup);
      if (!device) return false;
      try_on(*device, [&] {
        gpu::Devices handles = engine::open_devices(start.setup, devices_[*device]);
        auto job = std::make_unique<runner::Job>(options, std::move(start), std::move(handles), since_start,
                                                 [](auto...) {});
        const std::lock_guard lock(mutex_);
        active_.push_back({next_, *device, std::move(job)});
      });
      if (!failed_devices_.contains(*device)) return true;
    }
    return false;
  }

  /// This comes before any run starts, so that the table shows them however soon the sweep stops.
  void take_finished_runs() {
    for (std::size_t number = 0; number < runs_.size(); ++number) {
      try {
        if (const std::optional<runner::Finished> run = runner::find_finished(options_of(number), text_))
          take_finished(number, *run);
      } catch (const std::exception&) {
        // The run reports this when its turn comes.
      }
    }
  }

  void take_finished(std::size_t number, const runner::Finished& finished) {
    SweepRun& run = runs_[number];
    io::LastRow last = io::read_last_row(io::Folder(options_of(number).folder, {}).monitor_file());
    run.status = finished.status;
    run.columns = std::move(last.columns);
    run.means = finished.means;
    run.main_results = finished.main_results;
    run.message = finished.warning;
    if (run.message.empty()) run.outcome.last_row = std::move(last.row);
    display_.print(runner::format_warnings(finished.doubts, 0, run.name + ": "));
    close(run, done);
  }

  /// A kill may have come between the end of the last run and the table.
  void update_table(const io::Folder& folder) {
    std::ostringstream stored;
    stored << std::ifstream(folder.sweep_file()).rdbuf();
    const std::string table = sweep_csv(variations_, runs_);
    // The stored table may still have a row that a run's monitor has lost.
    const bool has_lost_rows =
        std::ranges::any_of(runs_, [](const SweepRun& run) { return !run.message.empty(); });
    if (exit_status() != done || has_lost_rows || stored.str() == table) return;
    folder.resume();
    io::publish_text(folder.sweep_file(), table);
    write_report(folder);
  }

  /// Writes a file that holds no results. A failure gives only a warning, and false.
  bool write_or_warn(const std::function<void()>& write) {
    try {
      write();
      return true;
    } catch (const std::exception& error) {
      display_.print(runner::format_warnings({error.what()}, 0));
      return false;
    }
  }

  bool write_report(const io::Folder& folder) {
    return write_or_warn([&] { report::write_sweep_report(folder); });
  }

  /// The sweep's script shows the first of the runs that it starts.
  void write_view_script(const io::Folder& folder) {
    const Active& first = active_.front();
    const engine::RunSetup& setup = first.job->setup();
    write_or_warn(
        [&] { report::write_view_script(folder, setup, setup.input().outputs, runs_[first.number].name); });
  }

  /// Waits for one run to end.
  void collect() {
    const auto active = std::ranges::find(active_, ended_.pull(), &Active::number);
    active->thread.join();
    const runner::Job& job = *active->job;
    SweepRun& run = runs_[active->number];
    run.outcome = job.summary().outcome;
    run.status = runner::status_name(run.outcome.status);
    run.message = run.outcome.message;
    for (const auto& [column, mean] : run.outcome.means)
      run.means[column] = {mean.mean, mean.standard_error().value_or(std::nan(""))};
    is_out_of_time_ = is_out_of_time_ || run.outcome.status == engine::Status::interrupted;
    run.columns = job.setup().input().columns();
    run.main_results = job.setup().model().main_results;
    for (io::Track track : job.tracks()) {
      track.group = run.name + ": " + track.group;
      tracks_.push_back(std::move(track));
    }
    display_.print(runner::format_warnings(job.summary().warnings, 0, run.name + ": "));
    close(run, job.exit_status());
    const std::lock_guard lock(mutex_);
    done_.splice(done_.end(), active_, active);
  }

  void close(const SweepRun& run, int exit_status) {
    status_ = std::max(status_, exit_status);
    if (!run.message.empty()) display_.print(fmt::format("{}: {}\n", run.name, run.message));
    ++closed_;
  }

  runner::Progress progress() const {
    const std::lock_guard lock(mutex_);
    double runs = closed_;
    for (const Active& active : active_) {
      const auto steps = static_cast<double>(active.job->setup().model().clock.steps);
      runs += std::max(active.job->simulation().steps_done(), 0.0) / std::max(steps, 1.0);
    }
    const double share = std::min(runs / static_cast<double>(runs_.size()), 1.0);
    return {"",
            share,
            {share < 1e-3 ? "starting"
                          : runner::format_duration(stopwatch_.seconds() * (1 / share - 1)) + " left",
             fmt::format("{} of {} runs done", closed_.load(), runs_.size()),
             fmt::format("{} running", active_.size())}};
  }

  /// Returns the time during which at least one run was stepping.
  double stepping_seconds() const {
    std::vector<std::pair<double, double>> spans;
    for (const SweepRun& run : runs_)
      spans.emplace_back(run.outcome.started, run.outcome.started + run.outcome.stepping_seconds);
    std::ranges::sort(spans);
    double total = 0;
    double covered = 0;
    for (const auto& [start, end] : spans) {
      total += std::max(end - std::max(start, covered), 0.0);
      covered = std::max(covered, end);
    }
    return total;
  }

  const SweepOptions& options_;
  std::string text_;  ///< Read once, so that editing the file does not change the runs that wait.
  Variations variations_;
  engine::Warnings warnings_;
  std::vector<engine::Placement> devices_;
  std::set<std::size_t> failed_devices_;
  std::vector<SweepRun> runs_;
  std::vector<io::Track> tracks_;
  std::size_t next_ = 0;
  std::atomic<int> closed_ = 0;
  int status_ = done;
  bool is_out_of_time_ = false;
  engine::Stopwatch stopwatch_;
  boost::sync_queue<std::size_t> ended_;
  mutable std::mutex mutex_;  ///< Held to change `active_`, which the display reads.
  std::list<Active> active_;
  /// Ended runs are freed only when their memory is needed, since freeing holds up a whole GPU.
  std::list<Active> done_;
  runner::ProgressDisplay display_;
};

}  // namespace

int sweep(const SweepOptions& options, const Console& console) {
  return Sweep(options, console).run(console.out);
}

}  // namespace slipstream::cli
