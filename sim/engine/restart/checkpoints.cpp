#include "sim/engine/restart/checkpoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/error.hpp"
#include "sim/engine/output/ring_plan.hpp"
#include "sim/engine/restart/checkpoint_arrays.hpp"

namespace slipstream::engine {
namespace {

/// Pinned memory for one part of each checkpoint array. The partitions' kernels read and write it directly.
class CheckpointStaging {
 public:
  CheckpointStaging(const RunSetup& setup, Partitions& partitions)
      : output_(setup.own(setup.input().checkpoints.output)), partitions_(partitions) {
    for (const Load& load : cut_into_loads(output_, std::size_t{64} << 20))
      pieces_.insert(pieces_.end(), load.begin(), load.end());
    const FramePiece largest =
        std::ranges::max(pieces_, {}, [](const FramePiece& piece) { return piece.points.cells(); });
    for (std::size_t array = 0; array < series().fields.size(); ++array)
      buffers_.emplace_back(partitions.front().device(), gpu::Memory::pinned, bytes(array, largest));
  }
  CheckpointStaging(const CheckpointStaging&) = delete;
  CheckpointStaging& operator=(const CheckpointStaging&) = delete;
  ~CheckpointStaging() {
    for (Partition& partition : partitions_) partition.drain();
  }

  /// The pieces and their coordinates refer to this rank's share of the checkpoint.
  const io::Series& series() const { return output_.series; }
  const std::vector<FramePiece>& pieces() const { return pieces_; }
  Box cells_of(const FramePiece& piece) const {
    return output_.box(piece.box).selection.cells_of(piece.points);
  }
  std::span<std::byte> values(std::size_t array, const FramePiece& piece) const {
    return {buffers_[array].span().on_host<std::byte>(), bytes(array, piece)};
  }

  /// Copies a piece of one array between the partitions and the pinned memory, and waits for the copy.
  void transfer(SlabArrays::Direction direction, std::size_t array, const FramePiece& piece) {
    for (Partition& partition : partitions_)
      partition.transfer(direction, piece.box, series().fields[array], cells_of(piece),
                         buffers_[array].span());
    for (Partition& partition : partitions_) partition.stream().synchronize();
  }

 private:
  std::size_t bytes(std::size_t array, const FramePiece& piece) const {
    const io::Field& field = series().fields[array];
    return piece.points.cells() * field.components * series().bytes_of(field);
  }

  Output output_;
  Partitions& partitions_;
  std::vector<FramePiece> pieces_;
  std::vector<gpu::Buffer> buffers_;
};

/// Continues the checkpoint's averages if they match the case, or restarts them if no sample was missed.
void continue_averages(RunSetup& setup) {
  RestartMetadata& metadata = setup.restart.metadata;
  std::vector<std::string>& arrays = setup.restart.arrays;
  const Schedule schedule = setup.input().average.value_or(Average{}).schedule;
  const bool goes_on =
      setup.input().average && metadata.sampling.first == schedule.first &&
      metadata.sampling.period == schedule.period &&
      std::ranges::all_of(setup.input().checkpoints.output.series.fields, [&](const io::Field& array) {
        return !is_average(array.name) || std::ranges::count(arrays, array.name) != 0;
      });
  if (goes_on) return;
  if (setup.input().average && schedule.first < metadata.step) {
    setup.input().document.root()["average"]["start"].fail(
        fmt::format("is before the checkpoint, which {}; set it to {} or later",
                    metadata.sampling.period == 0 ? "has no averages"
                                                  : "has averages with another start, interval or fields",
                    setup.model().clock.stamp(metadata.step).time));
  }
  if (metadata.sampling.samples > 0 && !setup.input().average)
    setup.context.warnings.emplace_back(
        "the case has no [average], so the checkpoint's averages are dropped");
  std::erase_if(arrays, is_average);
  metadata.sampling = {};
  metadata.means.clear();
}

/// Reads some cells of one of the checkpoint's arrays, and converts them if its format is an older one.
void read_array(const RunSetup& setup, const io::Field& array, int box, const Box& cells,
                std::span<std::byte> target) {
  const auto read = [&](const io::Field& stored, std::byte* values) {
    io::read_block(setup.restart.file, setup.input().checkpoints.output.series, stored, cells.low,
                   cells.size(), values, box);
  };
  const auto field = std::ranges::find(setup.model().fields, array.name, &Field::name);
  if (setup.restart.format_version > 1 || field == setup.model().fields.end() || !field->from_format_1)
    return read(array, target.data());
  io::Field older = array;
  older.components = field->from_format_1->components;
  std::vector<std::byte> values(target.size() / array.components * older.components);
  read(older, values.data());
  field->from_format_1->convert(values, target);
}

}  // namespace

void require_same_settings(const config::Settings& earlier, const config::Settings& now, bool complete,
                           const std::string& place) {
  config::Settings all = earlier;
  all.insert(now.begin(), now.end());
  std::vector<std::string> changes;
  for (const auto& [key, reading] : all) {
    const bool is_in_both = earlier.contains(key) && now.contains(key);
    if (is_in_both && now.at(key) != reading)
      changes.push_back(fmt::format("{} was {}, and is now {}", key, reading, now.at(key)));
    if (is_in_both || key.starts_with("probes.") || key.starts_with("section.") ||
        key.starts_with("monitor."))
      continue;  // These only measure.
    if (now.contains(key)) {
      changes.push_back(fmt::format("{} = {} is new", key, reading));
    } else if (complete) {
      changes.push_back(fmt::format("{} = {} is gone", key, reading));
    }
  }
  if (changes.empty()) return;
  constexpr std::size_t max_named = 6;
  if (changes.size() > max_named + 1) {
    changes[max_named] = fmt::format("{} more keys differ", changes.size() - max_named);
    changes.resize(max_named + 1);
  }
  throw config::InputError(
      fmt::format("cannot resume {}, since the case has changed: {}. Undo that, or start again with "
                  "--overwrite or another --out",
                  place, fmt::join(changes, "; ")));
}

void start_from(RunSetup& setup, const io::Path& file, const io::CheckpointContents& contents) {
  RestartMetadata& metadata = setup.restart.metadata = read_metadata(contents.metadata);
  setup.restart.file = file;
  setup.restart.arrays = contents.arrays;
  setup.restart.format_version = contents.format_version;
  const auto is_held = [&](const Field& array) {
    return std::ranges::count(contents.arrays, array.name) != 0;
  };
  if (metadata.axes != setup.input().layout.axes || contents.boxes != std::ssize(setup.model().subgrids) ||
      !std::ranges::all_of(setup.model().fields, is_held))
    throw config::InputError(file.string() +
                             " does not hold this case's state; remove it, or use --overwrite");
  const Clock& clock = setup.model().clock;
  if (metadata.step > clock.steps) {
    setup.input()
        .document.root()["time"]
        .either("end", "steps")
        .fail(fmt::format(
            "is before {}, at step {} and t = {:g} s; make it later, or start again with --overwrite",
            file.string(), metadata.step, clock.stamp(metadata.step).time));
  }
  if (!setup.input().steady) metadata.residual = {};
  if (setup.input().steady && metadata.residual.is_below(*setup.input().steady)) {
    if (metadata.steady_step < 0) metadata.steady_step = metadata.step;
  } else if (!setup.model().stop_rule) {
    metadata.steady_step = -1;
  }
  continue_averages(setup);
}

void restore(const RunSetup& setup, Partitions& partitions, const ProgressCallback& on_progress) {
  const io::Series& series = setup.input().checkpoints.output.series;
  CheckpointStaging staging(setup, partitions);
  double done = 0;
  for (const FramePiece& piece : staging.pieces()) {
    for (std::size_t array = 0; array < series.fields.size(); ++array) {
      if (std::ranges::count(setup.restart.arrays, series.fields[array].name) == 0) continue;
      read_array(setup, series.fields[array], piece.box, staging.cells_of(piece),
                 staging.values(array, piece));
      staging.transfer(SlabArrays::restore, array, piece);
    }
    if (on_progress) on_progress(++done / static_cast<double>(staging.pieces().size()));
  }
}

void write_checkpoint_in_parts(const RunSetup& setup, Partitions& partitions, std::int64_t step,
                               io::Sink& sink) {
  CheckpointStaging staging(setup, partitions);
  const io::Series& series = staging.series();
  for (const FramePiece& piece : staging.pieces()) {
    io::FramePart part{
        &series, setup.model().clock.stamp(step), piece.points.low, piece.points.high, {}, false, piece.box};
    for (std::size_t array = 0; array < series.fields.size(); ++array) {
      staging.transfer(SlabArrays::save, array, piece);
      part.values.emplace_back(staging.values(array, piece));
    }
    sink.write_checkpoint(part);
  }
}

}  // namespace slipstream::engine
