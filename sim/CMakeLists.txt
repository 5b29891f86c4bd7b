set(json nlohmann_json::nlohmann_json)
slipstream_add_folder(engine engine HOT "slab_arrays|point_array|frame_blanks|contract/|compression/|tracing/" USES slipstream_config slipstream_gpu slipstream_io PRIVATE ${json})
slipstream_add_folder(geometry geometry HOT . USES slipstream_engine PRIVATE embree)
slipstream_add_folder(flow models/flow HOT "lbm/|boundary/|/model|migration|initial_stress|tables|domain|overview|refinement/|motion/|zones/cells|walls/|inflow/|facets|surface|advice/walls" USES slipstream_geometry)
slipstream_add_folder(conduction models/conduction HOT regions USES slipstream_geometry)
slipstream_add_folder(heat models/heat HOT . USES slipstream_conduction)
slipstream_add_folder(transport models/transport HOT "scheme/|grid/|/model" USES slipstream_flow slipstream_conduction)
add_subdirectory(report)
slipstream_add_folder(runner runner USES slipstream_transport slipstream_heat slipstream_report PRIVATE ${json})
slipstream_add_folder(bench bench USES slipstream_transport slipstream_heat PRIVATE ${json})
slipstream_add_folder(doctor doctor USES slipstream_bench)
slipstream_add_folder(cli cli WITHOUT cli/library_entry.cpp cli/main.cpp
  USES slipstream_doctor slipstream_runner PRIVATE CLI11::CLI11 ${json})
foreach(target IN ITEMS slipstream_runner slipstream_cli)
  target_compile_definitions(${target} PRIVATE SLIPSTREAM_VERSION="${PROJECT_VERSION}")
endforeach()

# Vectors are passed by value only to functions that are inlined, so their calling convention does not matter.
set_source_files_properties(models/flow/lbm/step_cpu.cpp models/heat/step_cpu.cpp models/transport/scheme/step_cpu.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-psabi)

set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(slipstream_commit BYPRODUCTS ${commit_source}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${commit_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/cli/commit.cmake)
target_sources(slipstream_cli PRIVATE ${commit_source})
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(slipstream cli/main.cpp)
target_link_libraries(slipstream PRIVATE slipstream_cli)
set_target_properties(slipstream PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(library)
