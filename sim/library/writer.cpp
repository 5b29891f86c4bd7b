// slipstream::Writer: the engine's frame stream, with the user's arrays in place of partitions.
#include <fmt/format.h>

#include "gpu/cuda/foreign.hpp"
#include "sim/cli/destination.hpp"
#include "sim/engine/frame_stream.hpp"
#include "sim/library/user_slab.hpp"

namespace slipstream {
namespace {

/// Gives the thread its current GPU back.
class KeepDevice {
 public:
  KeepDevice() = default;
  KeepDevice(const KeepDevice&) = delete;
  KeepDevice& operator=(const KeepDevice&) = delete;
  ~KeepDevice() { gpu::cuda::restore_ordinal(ordinal_); }

 private:
  int ordinal_ = gpu::cuda::current_ordinal();
};

}  // namespace

using library::UserSlab, library::WriterPlan;

class Writer::Pipeline final : io::Sink {
 public:
  Pipeline(const io::Path& root, const Options& options)
      : plan_(options),
        lock_(cli::lock_folder(root)),
        folder_(cli::choose_folder(root, {.streams = {{options.name}}})) {
    if (!options.overwrite && folder_.holds_a_run())
      throw std::runtime_error(
          root.string() +
          " holds results; set Writer::Options::overwrite to replace them, or choose another folder");
    std::vector<engine::FrameSource*> sources;
    for (const WriterPlan::Slab& slab : plan_.slabs) sources.push_back(&slabs_.emplace_back(plan_, slab));
    frames_.emplace(plan_.ring, sources, engine::FrameStream::Settings{plan_.split_axis});
    folder_.claim();
    files_.emplace(folder_, plan_.ring.output.series);
    frames_->open(*this, [this](const std::exception_ptr& failure) {
      failure_.set_exception(failure);
      frames_->abandon();
    });
  }

  ~Pipeline() override {
    try {
      finish_writing();
    } catch (const std::exception& error) {
      if (!is_reported_) std::fprintf(stderr, "%s is not complete: %s\n", series().c_str(), error.what());
    }
    frames_->close();
  }

  template <class Value>
  void hand_over(const io::Stamp& stamp, std::initializer_list<const Value*> arrays, CUstream_st* stream,
                 int slab) {
    detail::require(slab >= 0 && slab < std::ssize(slabs_), fmt::format("the Writer has no slab {}", slab));
    detail::require(std::isfinite(stamp.time), "a frame's time must be finite");
    const KeepDevice keep;
    reporting([&] { check(); });
    slabs_[slab].take(stamp.step, arrays, stream);
    frames_->send(slab, stamp);
    slabs_[slab].release(stream);
  }

  void wait_for_disk() {
    reporting([&] { finish_writing(); });
  }

  io::Path series() const { return folder_.index_file({plan_.ring.output.series.name}); }

 private:
  void write(const io::FramePart& part) override { files_->encoder->write(part); }
  void write(const io::Row& /*row*/) override {}

  void check() const {
    if (const std::shared_future<void> failed = failed_;
        failed.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      failed.get();
    files_->publisher.check();
  }

  void finish_writing() {
    frames_->then([] {}).wait();
    check();
    files_->publisher.settle();
  }

  template <class Work>
  void reporting(const Work& work) {
    try {
      work();
    } catch (const std::exception&) {
      is_reported_ = true;
      throw;
    }
  }

  WriterPlan plan_;
  std::unique_ptr<io::FolderLock> lock_;
  io::Folder folder_;
  std::deque<UserSlab> slabs_;
  std::optional<io::SeriesFiles> files_;
  std::promise<void> failure_;  ///< The courier's.
  std::shared_future<void> failed_ = failure_.get_future();
  std::atomic<bool> is_reported_ = false;
  std::optional<engine::FrameStream> frames_;
};

Writer::Writer(const std::filesystem::path& folder, const Options& options) {
  const KeepDevice keep;
  pipeline_ = std::make_unique<Pipeline>(folder, options);
}

Writer::Writer(Writer&& other) noexcept = default;

Writer& Writer::operator=(Writer&& other) noexcept {
  const KeepDevice keep;
  pipeline_ = std::move(other.pipeline_);
  return *this;
}

Writer::~Writer() {
  const KeepDevice keep;
  pipeline_.reset();
}

void Writer::write(std::int64_t step, double time, std::initializer_list<const float*> arrays,
                   CUstream_st* stream, int slab) {
  pipeline_->hand_over({step, time}, arrays, stream, slab);
}

void Writer::write(std::int64_t step, double time, std::initializer_list<const double*> arrays,
                   CUstream_st* stream, int slab) {
  pipeline_->hand_over({step, time}, arrays, stream, slab);
}

void Writer::flush() {
  pipeline_->wait_for_disk();
}

std::filesystem::path Writer::series() const {
  return pipeline_->series();
}

}  // namespace slipstream
