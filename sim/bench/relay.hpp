// A sink that forwards frames and monitor rows to another sink, and lets a benchmark inspect the frames.
#pragma once

#include "io/sink.hpp"

namespace slipstream::bench {

class Relay : public io::Sink {
 public:
  /// If `next` is null, the frames and rows are discarded.
  explicit Relay(io::Sink* next) : next_(next) {}

  void write(const io::FramePart& part) final {
    if (next_ != nullptr) next_->write(part);
    inspect(part);
  }

  void write(const io::Row& row) final {
    if (next_ != nullptr) next_->write(row);
  }

  void flush() final {
    if (next_ != nullptr) next_->flush();
  }

  void sync() final {
    if (next_ != nullptr) next_->sync();
  }

  void finish() final {
    if (next_ != nullptr) next_->finish();
  }

 private:
  virtual void inspect(const io::FramePart& /*part*/) {}

  io::Sink* next_;
};

}  // namespace slipstream::bench
