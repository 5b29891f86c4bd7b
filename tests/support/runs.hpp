// Runs a case through the engine, and keeps what it puts out in memory.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "sim/engine/simulation.hpp"
#include "sim/models/models.hpp"

namespace slipstream::tests {

using engine::Index;
using engine::Point;
using Overrides = std::vector<std::string>;

/// The accessors take the fields to be velocity and pressure, in that order.
struct Frame {
  io::Series series;
  io::Stamp stamp;
  std::vector<std::vector<double>> fields;

  gpu::Box box() const { return {{}, series.points}; }
  Point position(const Index& cell) const;
  double velocity(const Index& cell, int axis) const {
    return fields[0][3 * box().linear_index(cell) + axis];
  }
  /// For heat, whose first field this is.
  double temperature(const Index& cell) const { return fields[0][box().linear_index(cell)]; }
  double pressure(const Index& cell) const { return fields[1][box().linear_index(cell)]; }
};

struct Recording final : io::Sink {
  void write(const io::FramePart& part) override;
  void write(const io::Row& row) override { rows.push_back(row); }

  std::vector<std::int64_t> frame_steps() const;
  const Frame& last_frame(std::string_view stream) const;
  /// These two need `columns`, which run_case fills.
  double value(std::string_view column, const io::Row& row) const;
  double last(std::string_view column) const { return value(column, rows.back()); }

  /// Called on the stream's thread before a part is read.
  std::function<void(const io::FramePart&)> before_part;
  std::vector<Frame> frames;  ///< By stream, and then by step.
  config::Names columns;
  std::vector<io::Row> rows;
  engine::Outcome outcome;
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
};

engine::RunSetup read_case(std::string_view text, const Overrides& overrides = {},
                           const std::vector<engine::ModelType>& models = built_in_models());

Recording record(const engine::RunSetup& setup, gpu::Devices devices);

/// Fails the test unless the run finishes.
Recording run_case(std::string_view text, const Overrides& overrides, gpu::Devices devices);

/// Whether both have frames and rows, and all their values have the same bits.
testing::AssertionResult same_bits(const Recording& one, const Recording& other);

/// The largest `abs(error(cell))` in a box; not a number if any is not.
double largest(const gpu::Box& box, const std::function<double(const Index&)>& error);

Overrides with(Overrides overrides, const Overrides& more);

/// Everything that a checkpoint has to carry, and a stream of each kind.
Overrides everything(const std::string& field, const std::string& watched, double limit);

/// A flow with no symmetry, in cells of 1 cm, which feels every term of the model. `walls` has a letter for
/// each axis that is closed by a fixed and a sliding wall.
std::string stirred_case(const std::vector<int>& cells, std::string_view walls);

/// A small one that nothing speeds up, so it can run until it is stopped.
std::string endless_case();

/// A stirred case with bodies, probes, eddies and every field, in a tunnel along the axis `along`. Each of
/// them crosses seams.
std::string stirred_tunnel(const std::vector<int>& cells, char along);

/// Conduction with no symmetry, in cells of 1 cm, with every kind of face but along the axes in `periodic`.
std::string warmed_case(const std::vector<int>& cells, std::string_view periodic);

/// The same with bodies, sources and probes, in a box that is `filled` or not.
std::string warmed_bodies(const std::vector<int>& cells, std::string_view periodic, bool filled);

}  // namespace slipstream::tests
