// `slipstream sweep`. One thread sets the runs up, as devices have room for them. Each then steps on a thread
// of its own.
#include <fmt/format.h>

#include <boost/thread/concurrent_queues/sync_queue.hpp>
#include <list>
#include <ostream>

#include "config/error.hpp"
#include "gpu/cpu/parallel.hpp"
#include "io/workers.hpp"
#include "sim/cli/destination.hpp"
#include "sim/cli/job.hpp"
#include "sim/cli/loading.hpp"
#include "sim/cli/stop_signals.hpp"
#include "sim/cli/sweep_table.hpp"

namespace slipstream::cli {
namespace {

class Sweep {
 public:
  Sweep(const SweepOptions& options, const Console& console)
      : options_(options),
        text_(config::Document::read(options.case_file)),
        variations_(read_variations(options.variations)),
        devices_(engine::each_device(options.placement)),
        display_(console, options.quiet) {
    for (std::size_t index = 0; index < variations_.values.size(); ++index)
      runs_.push_back({fmt::format("run_{:03}", index)});
  }

  int run(std::ostream& out) {
    display_.stage("Reading the case");
    require_a_readable_case();
    io::Folder::Contents contents{.trace = options_.trace};
    for (const SweepRun& run : runs_) contents.runs.push_back(run.name);
    const std::unique_ptr<io::FolderLock> lock = lock_folder(output_root(options_));
    const io::Folder folder = choose_run_folder(options_, contents);
    if (options_.resume && folder.holds_a_run() && folder.earlier_contents().runs.empty())
      throw config::InputError(folder.root().string() +
                               " holds a single run, not a sweep; choose another --out");
    const StopSignals signals;
    display_.follow([this] { return progress(); });
    admit();
    if (active_.empty()) {  // No run can be made, or none is left to make, so earlier results stay.
      display_.follow({});
      if (options_.resume) out << sweep_table(variations_, runs_);
      return exit_status();
    }
    options_.resume ? folder.rejoin() : folder.claim();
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
    std::unique_ptr<Job> job;
    std::jthread thread{};
  };

  int exit_status() const {
    return std::max(status_, next_ < runs_.size() ? StopSignals::exit_status() : done);
  }

  RunOptions options_of(std::size_t number) const {
    RunOptions result = options_;
    result.folder = output_root(options_) / runs_[number].name;
    for (std::size_t key = 0; key < variations_.keys.size(); ++key)
      result.overrides.push_back(variations_.keys[key] + '=' + variations_.values[number][key]);
    return result;
  }

  /// A mistake that all the runs share is reported once.
  void require_a_readable_case() const {
    std::exception_ptr first;
    for (std::size_t number = 0; number < runs_.size(); ++number) {
      try {
        load_case(options_of(number), text_);
        return;
      } catch (const config::InputError&) {
        if (!first) first = std::current_exception();
      }
    }
    std::rethrow_exception(first);
  }

  /// Sets up all that have room before any of them starts: allocating would hold up those that step.
  void admit() {
    while (next_ < runs_.size() && !StopSignals::requested() && !is_out_of_time_) {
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

  /// Returns false if it has to wait for another run to end.
  bool set_up_next() {
    const auto load = [&](std::size_t device) {
      return std::ranges::count(active_, device, &Active::device);
    };
    std::size_t device = 0;
    for (std::size_t other = 1; other < devices_.size(); ++other)
      device = load(other) < load(device) ? other : device;
    const int most = devices_[device].devices == "cpu" ? std::max(gpu::cpu::thread_count(), 2) : 16;
    if (load(device) >= most) return false;

    done_.clear();
    const engine::Stopwatch since_start;
    const RunOptions options = options_of(next_);
    std::variant<Opening, Finished> opened = open_run(options, text_);
    if (const Finished* run = std::get_if<Finished>(&opened)) {
      take_finished(*run, options.folder);
      return true;
    }
    auto& opening = std::get<Opening>(opened);
    opening.setup.opened = gpu::now() - stopwatch_.seconds();
    gpu::Devices handles = engine::open_devices(opening.setup, devices_[device]);
    if (load(device) > 0 && !engine::fits_whole(opening.setup, handles)) return false;
    auto job =
        std::make_unique<Job>(options, std::move(opening), std::move(handles), since_start, [](auto...) {});
    const std::lock_guard lock(mutex_);
    active_.push_back({next_, device, std::move(job)});
    return true;
  }

  void take_finished(const Finished& finished, const io::Path& root) {
    SweepRun& run = runs_[next_];
    io::LastRow last = io::read_last_row(io::Folder(root, {}).monitor_file());
    run.status = finished.status;
    run.columns = std::move(last.columns);
    run.outcome.last_row = std::move(last.row);
    close(run, done);
  }

  /// Waits for one run to end.
  void collect() {
    const auto active = std::ranges::find(active_, ended_.pull(), &Active::number);
    active->thread.join();
    const Job& job = *active->job;
    SweepRun& run = runs_[active->number];
    run.outcome = job.summary().outcome;
    run.status = status_name(run.outcome.status);
    run.message = run.outcome.message;
    is_out_of_time_ = is_out_of_time_ || run.outcome.status == engine::Status::interrupted;
    run.columns = job.setup().columns();
    for (io::Track track : job.tracks()) {
      track.group = run.name + ": " + track.group;
      tracks_.push_back(std::move(track));
    }
    display_.print(format_warnings(job.summary().warnings, 0, run.name + ": "));
    close(run, job.exit_status());
    const std::lock_guard lock(mutex_);
    done_.splice(done_.end(), active_, active);
  }

  void close(const SweepRun& run, int exit_status) {
    status_ = std::max(status_, exit_status);
    if (!run.message.empty()) display_.print(fmt::format("{}: {}\n", run.name, run.message));
    ++closed_;
  }

  Progress progress() const {
    const std::lock_guard lock(mutex_);
    double runs = closed_;
    for (const Active& active : active_) {
      const auto steps = static_cast<double>(active.job->setup().traits().clock.steps);
      runs += std::max(active.job->simulation().steps_done(), 0.0) / std::max(steps, 1.0);
    }
    const double share = std::min(runs / static_cast<double>(runs_.size()), 1.0);
    return {"",
            share,
            {share < 1e-3 ? "starting" : format_duration(stopwatch_.seconds() * (1 / share - 1)) + " left",
             fmt::format("{} of {} runs done", closed_.load(), runs_.size()),
             fmt::format("{} running", active_.size())}};
  }

  /// During which at least one run was stepping.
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
  std::vector<engine::Placement> devices_;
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
  std::list<Active>
      done_;  ///< They are freed only when their memory is needed, since that holds up a whole GPU.
  ProgressDisplay display_;
};

}  // namespace

int sweep(const SweepOptions& options, const Console& console) {
  return Sweep(options, console).run(console.out);
}

}  // namespace slipstream::cli
