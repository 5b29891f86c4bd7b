find_package(GTest REQUIRED CONFIG)
find_package(VTK 9.1 REQUIRED COMPONENTS CommonCore CommonDataModel IOHDF IOImage IOXML)
include(GoogleTest)

# The tests' own code takes longer to optimise than to run.
if(SLIPSTREAM_SANITIZE)
  add_compile_options(-O0)
else()
  add_compile_options(-O1)
endif()

add_library(test_support STATIC
  support/back_ends.cpp support/child.cpp support/folders.cpp support/meddler.cpp support/meshes.cpp support/program.cpp
  support/runs.cpp)
target_compile_definitions(test_support PRIVATE MPI_LAUNCHER="$<$<BOOL:${SLIPSTREAM_WITH_MPI}>:${MPIEXEC_EXECUTABLE}>")
target_link_libraries(test_support PUBLIC slipstream_sim GTest::gmock_main fmt::fmt nlohmann_json::nlohmann_json)

add_executable(slipstream_tests
  config/document_test.cpp
  gpu/numa_test.cpp gpu/parallel_test.cpp gpu/stream_test.cpp
  sim/averages_test.cpp sim/bad_input_test.cpp sim/bodies_test.cpp sim/check_test.cpp sim/commands_test.cpp
  sim/engine_test.cpp sim/faces_test.cpp sim/fields_test.cpp sim/flow_invariants_test.cpp sim/flow_test.cpp
  sim/frames_test.cpp sim/graphs_test.cpp sim/guards_test.cpp sim/heat_bodies_test.cpp sim/heat_test.cpp
  sim/meshes_test.cpp sim/partitions_test.cpp sim/progress_test.cpp sim/ranks_test.cpp sim/resume_test.cpp
  sim/scale_test.cpp sim/steady_test.cpp sim/streams_test.cpp sim/sweep_test.cpp sim/trace_test.cpp sim/validation_test.cpp)
target_compile_definitions(slipstream_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# These need other programs, or VTK's readers. The rest can be copied to a GPU machine, with the program a folder above.
add_executable(reader_tests io/formats_test.cpp io/readers_test.cpp io/survival_test.cpp)
target_compile_definitions(reader_tests PRIVATE
  PRINT_SERIES="${CMAKE_CURRENT_SOURCE_DIR}/io/print_series.py"
  PRINT_STREAMS="${CMAKE_CURRENT_SOURCE_DIR}/io/print_streams.py")
target_link_libraries(reader_tests PRIVATE HDF5::HDF5 ${VTK_LIBRARIES})

foreach(target IN ITEMS slipstream_tests reader_tests)
  target_link_libraries(${target} PRIVATE test_support)
  add_dependencies(${target} slipstream)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endforeach()
