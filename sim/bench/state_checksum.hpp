// A checksum of a run's last state that does not depend on how the state is split between ranks.
#pragma once

#include "sim/bench/relay.hpp"
#include "sim/engine/case/run_setup.hpp"

namespace slipstream::bench {

/// It takes the run's last checkpoint in place of the disk, and passes frames and rows on to `next`.
class StateChecksum final : public Relay {
 public:
  StateChecksum(const engine::RunSetup& setup, io::Sink* next);

  void write_checkpoint(const io::FramePart& part) override;
  /// All ranks call it after the run.
  std::uint32_t total() const;

 private:
  const engine::RunSetup& setup_;
  engine::Index first_cell_;  ///< Where this rank's share begins.
  std::uint64_t sum_ = 0;
};

}  // namespace slipstream::bench
