// Runs a case through the engine, and keeps its output in memory.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "sim/engine/simulation.hpp"
#include "sim/models/models.hpp"

namespace slipstream::tests {

using engine::Index;
using engine::Point;
using Overrides = std::vector<std::string>;

/// Holds one frame. The flow accessors assume that the first two fields are velocity and pressure.
struct Frame {
  io::Series series;
  io::Stamp stamp;
  std::vector<std::vector<double>> fields;
  std::vector<Frame> refined{};
  std::vector<io::RayHit> hits{};  ///< A picture in 3D has only these.

  gpu::Box box() const { return {{}, series.points}; }
  Point position(const Index& cell) const;
  double velocity(const Index& cell, int axis) const {
    return fields[0][3 * box().linear_index(cell) + axis];
  }
  /// Assumes that the first field is the temperature, as it is in the heat model.
  double temperature(const Index& cell) const { return fields[0][box().linear_index(cell)]; }
  double pressure(const Index& cell) const { return fields[1][box().linear_index(cell)]; }
};

struct Recording final : io::Sink {
  void write(const io::FramePart& part) override;
  void write(const io::Row& row) override { rows.push_back(row); }

  std::vector<std::int64_t> frame_steps() const;
  const Frame& last_frame(std::string_view stream) const;
  /// value() and last() need `columns`, which record() and run_case() fill.
  double value(std::string_view column, const io::Row& row) const;
  double last(std::string_view column) const { return value(column, rows.back()); }

  /// The output stream's writer thread calls this before it reads each part of a frame.
  std::function<void(const io::FramePart&)> before_part;
  std::vector<Frame> frames;  ///< The frames are sorted by stream name, and then by step.
  config::Names columns;
  std::vector<io::Row> rows;
  engine::Outcome outcome;
  int steps_per_pass = 1;
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
};

engine::RunSetup read_case(std::string_view text, const Overrides& overrides = {},
                           const std::vector<engine::ModelType>& models = built_in_models());

Recording record(const engine::RunSetup& setup, gpu::Devices devices);

/// Reads and runs a case. The test fails unless the run finishes.
Recording run_case(std::string_view text, const Overrides& overrides, gpu::Devices devices);

/// Checks that both recordings have frames and rows, and that all their values are bitwise identical.
testing::AssertionResult same_bits(const Recording& one, const Recording& other);

/// Returns the largest `abs(error(cell))` in a box, or NaN if any error is NaN.
double largest(const gpu::Box& box, const std::function<double(const Index&)>& error);

Overrides with(Overrides overrides, const Overrides& more);

/// Returns overrides that turn on everything a checkpoint must store, and one output stream of each kind.
Overrides everything(const std::string& field, const std::string& watched, double limit);

/// Returns a flow case with 1 cm cells and no symmetry, which exercises every term of the model. `walls` has
/// a letter for each axis that is closed by one fixed and one sliding wall.
std::string stirred_case(const std::vector<int>& cells, std::string_view walls);

/// Returns overrides for a stirred case of at least 28 cells along each axis. They add a rotor, a ball that
/// moves along the last axis, a spinning surface, two zones and a scalar.
Overrides in_motion(int dimensions);

/// Returns a small stirred case without acceleration, so that it can run until it is stopped.
std::string endless_case();

/// Returns a stirred case with bodies, probes, the Smagorinsky model and every output field, in a tunnel
/// along the axis `along`. Each of these features crosses partition boundaries.
std::string stirred_tunnel(const std::vector<int>& cells, char along);

/// Returns a conduction case with 1 cm cells and no symmetry. The axes in `periodic` are periodic, and the
/// other faces use every type of boundary condition.
std::string warmed_case(const std::vector<int>& cells, std::string_view periodic);

/// Returns warmed_case() with bodies, sources and probes added. If `filled` is false, the space between the
/// bodies holds no material.
std::string warmed_bodies(const std::vector<int>& cells, std::string_view periodic, bool filled);

}  // namespace slipstream::tests
