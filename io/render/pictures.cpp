// A series of PNG pictures, whose colours mean the same in every frame. Several are drawn at once.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/render/painter.hpp"

namespace slipstream::io {
namespace {

/// All streams of the process share these threads.
ThreadPool& painters() {
  static ThreadPool pool(allowed_cores(), true);
  return pool;
}

constexpr double min_shades = 50;

/// Returns how many values of a range a picture in 3D can tell apart.
double count_shades(const Range& range) {
  const int exponent = std::ilogb(std::max(std::abs(range.low), std::abs(range.high)));
  return std::ldexp(range.high - range.low, RayHit::fraction_bits - exponent);
}

/// If the case gives no colour range, the first frame that is not uniform sets it. The uniform frames before
/// that one are then drawn again.
class PictureEncoder final : public WholeFrameEncoder {
 public:
  PictureEncoder(const Series& series, Publisher& publisher)
      : series_(series),
        field_(series.fields.back()),
        painter_(series.scene ? make_scene_painter(series, painters()) : make_plane_painter(series)),
        publisher_(publisher),
        range_(series.range) {
    constexpr std::size_t max_bytes = 512 << 20;
    max_unfinished_ =
        std::clamp<std::size_t>(max_bytes / painter_->picture_bytes(), 1, 2 * painters().count());
    const auto notes = nlohmann::json::parse(publisher.past_notes(), nullptr, false);
    if (range_ || !notes.is_object() || notes.value("field", "") != field_.name) return;
    const Range past{notes.at("range").at(0), notes.at("range").at(1)};
    if (past.low < past.high) {
      range_ = past;
      if (notes.contains("seen")) seen_ = regular_ = {notes["seen"].at(0), notes["seen"].at(1)};
      return;
    }
    if (!series.scene) seen_ = past;
    for (const Stamp& stamp : publisher.past_frames()) {
      if (stamp.step <= notes.value("even_until", stamp.step)) even_frames_.push_back(stamp);
    }
  }

  PictureEncoder(const PictureEncoder&) = delete;
  PictureEncoder& operator=(const PictureEncoder&) = delete;
  ~PictureEncoder() override {
    for (const Unfinished& picture : unfinished_) picture.drawn.wait();
  }

  void sync() override {
    handover_.submit([] {}).wait();
    check();
  }

  std::string warning() const override {
    if (series_.scene && !seen_ && !range_ && !even_frames_.empty()) {
      return fmt::format(
          "the pictures of output.{} show no isosurface, since {} is nowhere {:g} in their view; choose "
          "another value",
          series_.name, scalar_name(series_.fields.front()), series_.iso_value);
    }
    if (series_.scene && range_ && count_shades(*range_) < min_shades) {
      return fmt::format(
          "the pictures of output.{} have only about {:.0f} colours, since {} varies little for its size; "
          "give it relative to its mean level, or use an isosurface stream and ParaView",
          series_.name, std::ceil(count_shades(*range_)), field_.name);
    }
    if (series_.range || !range_ || !seen_) return {};
    const double slack = (range_->high - range_->low) / 10;
    if (seen_->low >= range_->low - slack && seen_->high <= range_->high + slack) return {};
    return fmt::format(
        "the pictures of output.{} keep the colour range of their start, {:.3g} to {:.3g}, which {} has "
        "left; range = [{:.3g}, {:.3g}] shows it all",
        series_.name, range_->low, range_->high, field_.name, choose_range().low, choose_range().high);
  }

 private:
  struct Unfinished {
    std::shared_future<void> drawn;
    std::future<void> handed_over;
  };

  void encode(Boxes boxes) override {
    const FramePart& frame = boxes.front();
    const auto picture = std::make_shared<const Picture>(painter_->take(boxes));
    const double even_value = seen_.value_or(Range{}).low;
    if (field_.is_average && seen_ && seen_->low == 0 && seen_->high == 0) seen_.reset();
    if (picture->values) widen(seen_, *picture->values);
    if (!frame.is_extra) regular_ = seen_;
    if (!range_ && seen_ && seen_->low < seen_->high) {
      range_ = choose_range();
      if (!even_frames_.empty()) draw_again(painter_->take_uniform(boxes, even_value), even_value);
      if (frame.is_extra) return publish(frame.stamp, picture, *range_, {even_value, even_value});
    }
    if (range_) return publish(frame.stamp, picture, *range_, *range_);
    const double value = seen_.value_or(Range{}).low;
    const double width = std::max(1.0, std::abs(value));
    publish(even_frames_.emplace_back(frame.stamp), picture, {value, value + width}, {value, value});
  }

  void draw_again(Picture uniform, double value) {
    const auto picture = std::make_shared<const Picture>(std::move(uniform));
    // The old temporary files must be gone before their names are reused.
    sync();
    publisher_.wait_for_files();
    for (const Stamp& stamp : even_frames_) publish(stamp, picture, *range_, {value, value});
    sync();
    publisher_.wait_for_files();
  }

  Range choose_range() const {
    std::optional<Range> range = even_frames_.empty() || field_.usual ? field_.usual : field_.from_rest;
    const bool is_signed =
        field_.only_component || (field_.usual && field_.usual->low == -field_.usual->high);
    widen(range, *seen_);
    if (is_signed) widen(range, {-range->high, -range->low});
    return *range;
  }

  /// `noted` is saved in the index for a resumed run. It is the colour range, or the uniform value so far.
  void publish(const Stamp& stamp, const std::shared_ptr<const Picture>& picture, const Range& colours,
               const Range& noted) {
    for (; unfinished_.size() >= max_unfinished_; unfinished_.pop_front()) {
      unfinished_.front().drawn.wait();
      unfinished_.front().handed_over.wait();
    }
    check();
    nlohmann::json notes{{"field", field_.name}, {"range", {noted.low, noted.high}}};
    if (noted.low == noted.high) notes["even_until"] = even_frames_.empty() ? -1 : even_frames_.back().step;
    if (!series_.range && noted.low < noted.high && regular_) notes["seen"] = {regular_->low, regular_->high};
    const auto file = std::make_shared<std::unique_ptr<AtomicFile>>();
    // A future keeps its job, so the job lets go of the picture itself.
    const std::shared_future<void> drawn = painters().submit(
        [file, own = picture, stamp, colours, path = publisher_.place_for(stamp.step)]() mutable {
          *file = unpublished_file(path, std::exchange(own, nullptr)->draw(stamp, colours));
        });
    unfinished_.push_back({drawn, handover_.submit([this, drawn, file, stamp, text = notes.dump()] {
                             drawn.get();
                             publisher_.add(stamp, std::move(*file), text);
                           })});
  }

  void check() const {
    const std::lock_guard lock(mutex_);
    if (failure_) throw std::runtime_error(*failure_);
  }

  const Series& series_;
  const Field& field_;  ///< It gives the colours.
  std::unique_ptr<Painter> painter_;
  Publisher& publisher_;
  std::optional<Range> range_;
  std::optional<Range> seen_;
  std::optional<Range> regular_;  ///< It leaves out a frame that exists only because the run ends.
  std::vector<Stamp> even_frames_;
  std::size_t max_unfinished_ = 1;
  std::deque<Unfinished> unfinished_;
  mutable std::mutex mutex_;
  std::optional<std::string> failure_;  ///< `mutex_` guards it.
  /// It gives the files to the publisher in the order of their frames.
  SerialExecutor handover_{[this](const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    failure_ = message_of(failure);
  }};
};

}  // namespace

std::unique_ptr<Encoder> make_picture_encoder(const Series& series, Publisher& publisher) {
  return std::make_unique<PictureEncoder>(series, publisher);
}

}  // namespace slipstream::io
