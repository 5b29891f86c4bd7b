find_package(GTest REQUIRED CONFIG)
find_package(VTK 9.1 REQUIRED COMPONENTS CommonCore CommonDataModel IOHDF IOImage IOXML)
include(GoogleTest)

# Adds the tests of a program to ctest, with their labels. Further arguments go to gtest_discover_tests.
function(add_labelled_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TEST_PREFIX "")
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 ${ARGN} PROPERTIES TIMEOUT 600)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}_labels.cmake)
  file(GENERATE OUTPUT ${script} CONTENT
    "include(${PROJECT_SOURCE_DIR}/tests/labels.cmake)\nlabel_tests($<TARGET_FILE:${target}> \"${arg_TEST_PREFIX}\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

# The tests' own code takes longer to optimise than to run.
if(SLIPSTREAM_SANITIZE)
  add_compile_options(-O0)
else()
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Og>)
endif()

add_library(test_support STATIC
  support/back_ends.cpp support/child.cpp support/chunks.cpp support/folders.cpp support/meddler.cpp support/meshes.cpp
  support/program.cpp support/runs.cpp support/same_frame.cpp)
target_compile_definitions(test_support PRIVATE MPI_LAUNCHER="$<$<BOOL:${SLIPSTREAM_WITH_MPI}>:${MPIEXEC_EXECUTABLE}>")
target_link_libraries(test_support PUBLIC slipstream_cli GTest::gmock_main fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE HDF5::HDF5 ZLIB::ZLIB)

set(folders commands config engine gpu input library physics)
if(SLIPSTREAM_SANITIZE STREQUAL "thread")
  set(folders commands engine gpu library)  # The other tests share nothing new between threads.
endif()
list(TRANSFORM folders APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_library(engine_tests OBJECT ${sources})
target_link_libraries(engine_tests PRIVATE slipstream_api test_support TIFF::TIFF)
if(SLIPSTREAM_CUDA)
  target_sources(engine_tests PRIVATE library/models.cu)
  set_source_files_properties(library/models.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
else()
  target_sources(engine_tests PRIVATE library/models.cpp)
  set_source_files_properties(library/models.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_compile_definitions(engine_tests PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

add_executable(slipstream_tests)
target_link_libraries(slipstream_tests PRIVATE engine_tests slipstream_api)
target_link_libraries(slipstream_tests PRIVATE test_support)
add_dependencies(slipstream_tests slipstream)
add_labelled_tests(slipstream_tests)
if(SLIPSTREAM_SANITIZE STREQUAL "thread")
  return()
endif()
add_subdirectory(meshes)

# These start the program under launchers and on faulty file systems.
add_library(file_system_faults MODULE cluster/file_system_faults.cpp)
target_link_libraries(file_system_faults PRIVATE ${CMAKE_DL_LIBS})
add_executable(cluster_tests
  cluster/file_systems_test.cpp cluster/launchers_test.cpp cluster/output_folder_test.cpp cluster/set_up_test.cpp)
target_compile_definitions(cluster_tests PRIVATE
  FILE_SYSTEM_FAULTS="$<TARGET_FILE:file_system_faults>" STUCK_RANK="$<TARGET_FILE:stuck_rank>" SOURCES="${PROJECT_SOURCE_DIR}")
add_executable(stuck_rank cluster/stuck_rank.cpp)
target_link_libraries(stuck_rank PRIVATE slipstream_io)
add_dependencies(cluster_tests file_system_faults stuck_rank)

# The checking layer wraps the launch calls that nvcc has made since CUDA 13.
if(SLIPSTREAM_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  add_subdirectory(cuda)
endif()

# These need other programs, or VTK's readers. The rest can be copied to a GPU machine, with the program a folder above.
add_executable(reader_tests io/formats_test.cpp io/readers_test.cpp io/survival_test.cpp
  io/refined_files_test.cpp io/refined_frames.cpp io/refined_render_test.cpp)
target_compile_definitions(reader_tests PRIVATE
  PRINT_SERIES="${CMAKE_CURRENT_SOURCE_DIR}/io/print_series.py"
  PRINT_STREAMS="${CMAKE_CURRENT_SOURCE_DIR}/io/print_streams.py")
target_link_libraries(reader_tests PRIVATE HDF5::HDF5 ${VTK_LIBRARIES})

# These open view.py in ParaView, and report.html in Chromium.
add_executable(report_tests report/files_test.cpp report/page_test.cpp report/view_test.cpp)
target_compile_definitions(report_tests PRIVATE SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/report")

foreach(target IN ITEMS cluster_tests reader_tests report_tests)
  target_link_libraries(${target} PRIVATE test_support)
  add_dependencies(${target} slipstream)
  add_labelled_tests(${target})
endforeach()

# These use the product as it is installed. A program that links a sanitized library would need the sanitizer too.
if(NOT SLIPSTREAM_SANITIZE)
  set(package ${CMAKE_CURRENT_BINARY_DIR}/installed)
  add_test(NAME Package.InstallsAndBuildsTheTutorials COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${package} -DGENERATOR=${CMAKE_GENERATOR} -DCXX=${CMAKE_CXX_COMPILER}
    -DNVCC=$<$<BOOL:${SLIPSTREAM_CUDA}>:${CMAKE_CUDA_COMPILER}> -DWERROR=${SLIPSTREAM_WERROR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/package/set_up.cmake)
  set_tests_properties(Package.InstallsAndBuildsTheTutorials PROPERTIES FIXTURES_SETUP package LABELS package TIMEOUT 600)

  add_executable(global_writer library/global_writer.cpp)
  target_link_libraries(global_writer PRIVATE slipstream_library HDF5::HDF5)
  add_executable(package_tests package/exit_test.cpp package/includes_test.cpp package/key_index_test.cpp
    package/manual_test.cpp package/tutorials_test.cpp)
  target_compile_definitions(package_tests PRIVATE PACKAGE="${package}" SOURCES="${PROJECT_SOURCE_DIR}"
    GLOBAL_WRITER="$<TARGET_FILE:global_writer>")
  target_link_libraries(package_tests PRIVATE test_support HDF5::HDF5)
  add_dependencies(package_tests slipstream global_writer)
  add_labelled_tests(package_tests PROPERTIES FIXTURES_REQUIRED package)
endif()
