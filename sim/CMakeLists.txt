add_library(slipstream_sim STATIC
  bench/cases.cpp bench/disk.cpp bench/halos.cpp bench/measure.cpp bench/network.cpp bench/output.cpp bench/scaling.cpp
  bench/state_checksum.cpp bench/step_times.cpp bench/waits.cpp
  cli/bench.cpp cli/check.cpp cli/command_line.cpp cli/destination.cpp cli/devices.cpp cli/dispatch.cpp cli/doctor.cpp
  cli/example.cpp cli/job.cpp cli/loading.cpp cli/machine.cpp cli/opening.cpp cli/process.cpp cli/progress.cpp cli/run.cpp
  cli/scale.cpp cli/scale_report.cpp cli/stop_signals.cpp cli/summary.cpp cli/sweep.cpp cli/sweep_table.cpp
  cli/variations.cpp
  doctor/devices.cpp doctor/folder.cpp doctor/ranks.cpp doctor/split.cpp
  engine/arrays.cpp engine/average.cpp engine/batch.cpp engine/case.cpp engine/checkpoints.cpp engine/clock.cpp
  engine/crew.cpp engine/faces.cpp engine/far_links.cpp engine/frame_stream.cpp engine/grid.cpp engine/guards.cpp
  engine/gpu_choice.cpp engine/halo_link.cpp
  engine/layout.cpp engine/ledger.cpp engine/logbook.cpp engine/loop.cpp engine/memory_plan.cpp engine/monitor.cpp
  engine/output.cpp engine/partition.cpp engine/placement.cpp engine/seams.cpp engine/simulation.cpp
  geometry/body.cpp geometry/convex_shapes.cpp geometry/links.cpp geometry/mend.cpp geometry/mesh_shape.cpp
  geometry/placed.cpp geometry/probes.cpp geometry/regions.cpp geometry/staircase.cpp geometry/survey.cpp
  geometry/sweep.cpp geometry/voxels.cpp
  models/flow/advice.cpp models/flow/boundary.cpp models/flow/conditions.cpp models/flow/domain.cpp
  models/flow/model.cpp models/flow/problem.cpp models/flow/readings.cpp models/flow/sampling.cpp
  models/flow/scaling.cpp models/flow/slab_tables.cpp models/flow/solver.cpp models/flow/step_cpu.cpp
  models/flow/way_out.cpp
  models/heat/condition.cpp models/heat/domain.cpp models/heat/model.cpp models/heat/parts.cpp models/heat/problem.cpp
  models/heat/solver.cpp models/heat/step_cpu.cpp models/heat/tables.cpp)
target_compile_definitions(slipstream_sim PRIVATE SLIPSTREAM_VERSION="${PROJECT_VERSION}")
target_link_libraries(slipstream_sim
  PUBLIC slipstream_config slipstream_gpu slipstream_io
  PRIVATE CLI11::CLI11 embree fmt::fmt nlohmann_json::nlohmann_json)
# Vectors are passed by value only to functions that are inlined, so their calling convention does not matter.
set_source_files_properties(models/flow/step_cpu.cpp models/heat/step_cpu.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
if(SLIPSTREAM_CUDA)
  target_sources(slipstream_sim PRIVATE
    engine/kernels.cu models/flow/kernels.cu models/flow/step_gpu.cu models/heat/kernels.cu models/heat/step_gpu.cu)
endif()

set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(slipstream_commit BYPRODUCTS ${commit_source}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${commit_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/cli/commit.cmake)
target_sources(slipstream_sim PRIVATE ${commit_source})
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(slipstream cli/main.cpp)
target_link_libraries(slipstream PRIVATE slipstream_sim)
set_target_properties(slipstream PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(geometry)
add_subdirectory(library)
