// Tests the engine's contract with its modules: shared fields, declared access and refinement levels.
#include <gmock/gmock.h>

#include "tests/support/back_ends.hpp"
#include "tests/support/host_kernels.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using engine::FieldId, engine::ModuleInput, engine::Operation, engine::Task;
using ModulePointer = std::unique_ptr<engine::Module>;

constexpr int plane_count = 24;
constexpr int last_step = 6;

Recording run_modules(const std::vector<engine::ModuleType>& modules, int partitions,
                      const Overrides& overrides = {}) {
  const engine::RunSetup setup =
      read_case("model = 'test'\ngrid = { size = [4, 4, 24], spacing = 1 }\noutput.fields.every_steps = 1",
                overrides, {{"test", modules, engine::Order::plain}});
  return record(setup, open_devices(BackEnd::cpu, partitions, {.max_delay = std::chrono::microseconds(100)}));
}

Index shifted(const Index& cell, int along_z) {
  return {cell[0], cell[1], cell[2] + along_z};
}

/// Declares the field "wave". On each level, it moves along +z by one cell in every step of that level.
FieldId declare_wave(engine::Model& model, const std::function<float(const Index&, int)>& initial) {
  model.clock = {1, last_step};
  model.periodic = {true, true, true};
  const FieldId wave = add_scalar(model, {"wave"}, initial);
  model.operations.push_back({Operation::bulk, {wave}, {wave}, [wave](const Task& task) {
                                for_cells(
                                    task.stream(), task.cells,
                                    [from = task.in.view<float>(wave), to = task.out.view<float>(wave)](
                                        const Index& cell) { to(cell, 0) = from(shifted(cell, -1), 0); });
                              }});
  return wave;
}

ModulePointer read_wave(const ModuleInput& /*input*/, engine::Model& model, engine::Warnings& /*warnings*/) {
  declare_wave(model, [](const Index& cell, int /*level*/) { return cell[2] * cell[2]; });
  return nullptr;
}

/// This module accumulates the wave's value in the next cell along z. It reads the value that the first
/// module wrote earlier in the same step.
ModulePointer read_sum(const ModuleInput& input, engine::Model& model, engine::Warnings& /*warnings*/) {
  const FieldId wave = model.field_named("wave");
  const FieldId sum =
      add_scalar(model, {.name = "sum", .buffering = engine::Buffering::in_place, .ghost_width = 0},
                 [](const Index& /*cell*/, int /*level*/) { return 0; });
  std::vector<FieldId> reads{wave};
  if (input.root["forgets"].exists()) reads.clear();
  model.operations.push_back({Operation::bulk, reads, {sum}, [=](const Task& task) {
                                for_cells(
                                    task.stream(), task.cells,
                                    [from = task.in.view<float>(wave), to = task.out.view<float>(sum)](
                                        const Index& cell) { to(cell, 0) += from(shifted(cell, 1), 0); });
                              }});
  return nullptr;
}

TEST(Contract, TwoModulesShareAFieldOnAnySplit) {
  for (const int partitions : {1, 2, 5}) {
    const Recording run = run_modules({{{}, read_wave}, {{"forgets"}, read_sum}}, partitions);
    ASSERT_EQ(run.frames.size(), last_step + 1) << run.outcome.message;
    const Frame& last = run.frames.back();
    gpu::for_each_cell(last.box(), [&](const Index& cell) {
      int expected = 0;
      for (int step = 1; step <= last_step; ++step) {
        const int origin = (cell[2] + 1 - step + plane_count) % plane_count;
        expected += origin * origin;
      }
      EXPECT_EQ(last.fields[1][last.box().linear_index(cell)], expected)
          << partitions << " partitions, plane " << cell[2];
    });
  }
}

TEST(Contract, AnOperationCannotUseAFieldThatItHasNotDeclared) {
  const Recording run = run_modules({{{}, read_wave}, {{"forgets"}, read_sum}}, 1, {"forgets=true"});
  EXPECT_EQ(run.outcome.status, engine::Status::failed);
  EXPECT_THAT(run.outcome.message, testing::HasSubstr("has not declared"));
}

/// The wave starts as z, so its exact value is z - t on both levels. The field "count" counts the steps that
/// each level has taken.
ModulePointer read_refined_wave(const ModuleInput& /*input*/, engine::Model& model,
                                engine::Warnings& /*warnings*/) {
  model.refined_boxes = {{{2, 2, 28}, {6, 6, 40}}};
  const FieldId wave =
      declare_wave(model, [](const Index& cell, int level) { return (cell[2] + 0.5) / (1 << level); });
  const FieldId count = add_scalar(model, {.name = "count", .buffering = engine::Buffering::in_place},
                                   [](const Index& /*cell*/, int /*level*/) { return 0; });
  model.operations.push_back(
      {Operation::sparse, {}, {count}, [=](const Task& task) {
         for_cells(task.stream(), task.cells,
                   [to = task.out.view<float>(count)](const Index& cell) { to(cell, 0) += 1; });
       }});
  model.operations.push_back(
      {Operation::interpolation, {wave}, {wave}, [=](const Task& task) {
         const gpu::Box ghosts = task.cells.with_range(2, task.cells.low[2] - 1, task.cells.low[2]);
         for_cells(
             task.stream(), ghosts,
             [before = task.in.view<float>(wave), after = task.coarse_after->view<float>(wave),
              to = task.out.view<float>(wave), share = static_cast<float>(task.fraction)](const Index& cell) {
               const auto at = [&](int along_z) {
                 const Index coarse{cell[0] / 2, cell[1] / 2, cell[2] / 2 + along_z};
                 return std::lerp(before(coarse, 0), after(coarse, 0), share);
               };
               to(cell, 0) = at(0) + (at(0) - at(-1)) / 4;
             });
       }});
  model.operations.push_back({Operation::restriction, {wave, count}, {wave, count}, [=](const Task& task) {
                                for (const FieldId field : {wave, count}) {
                                  for_cells(task.stream(), task.cells,
                                            [from = task.in.view<float>(field),
                                             to = task.out.view<float>(field)](const Index& cell) {
                                              const Index fine{2 * cell[0], 2 * cell[1], 2 * cell[2]};
                                              to(cell, 0) = (from(fine, 0) + from(shifted(fine, 1), 0)) / 2;
                                            });
                                }
                              }});
  return nullptr;
}

TEST(Contract, AFinerBlockTakesTwoStepsToTheOthersOne) {
  const gpu::Box covered{{1, 1, 14}, {3, 3, 20}};
  for (const int partitions : {1, 2}) {
    const Recording run = run_modules({{{}, read_refined_wave}}, partitions);
    ASSERT_EQ(run.frames.size(), last_step + 1) << run.outcome.message;
    for (const Frame& frame : run.frames) {
      const auto time = static_cast<int>(frame.stamp.step);
      gpu::for_each_cell(frame.box(), [&](const Index& cell) {
        const std::int64_t at = frame.box().linear_index(cell);
        EXPECT_EQ(frame.fields[0][at], (cell[2] - time + plane_count) % plane_count + 0.5)
            << "step " << time << ", plane " << cell[2];
        EXPECT_EQ(frame.fields[1][at], covered.contains(cell) ? 2 * time : time);
      });
    }
  }
}

TEST(Contract, ARefinedBoxAcrossTwoPartitionsIsRefused) {
  EXPECT_THROW(run_modules({{{}, read_refined_wave}}, 3), std::logic_error);
}

}  // namespace
}  // namespace slipstream::tests
