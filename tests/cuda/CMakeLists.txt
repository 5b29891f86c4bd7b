# Tests for several GPUs, on a machine that has one or none. docs/development/building.md explains them.
set(layer_sources device_calls.cpp memory_calls.cpp work_calls.cpp)
add_library(cuda_rules OBJECT machine.cpp ${layer_sources})
target_include_directories(cuda_rules SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_rules PUBLIC slipstream_options PRIVATE nlohmann_json::nlohmann_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layer_sources})
foreach(source IN LISTS layer_sources)
  file(STRINGS ${source} calls REGEX "^CHECKED_CALL")
  list(TRANSFORM calls REPLACE "^CHECKED_CALL\\(([A-Za-z0-9_]+)\\).*" "LINKER:--wrap=\\1")
  target_link_options(cuda_rules INTERFACE ${calls})
endforeach()

# The stand-in's GPU is of the first architecture that the build has kernels for.
string(REGEX MATCH "[0-9]+" capability "${CMAKE_CUDA_ARCHITECTURES};90")
add_library(cuda_stand_in OBJECT stand_in.cpp)
target_compile_definitions(cuda_stand_in PRIVATE STAND_IN_CAPABILITY=${capability})
target_link_libraries(cuda_stand_in PRIVATE cuda_rules Boost::headers)
set_target_properties(cuda_stand_in PROPERTIES UNITY_BUILD OFF)

# Links the program and some tests against `runtime`. As in the main build, the program is one folder above its tests.
function(link_against name runtime)
  add_executable(${name}_program ${PROJECT_SOURCE_DIR}/sim/cli/main.cpp)
  target_link_libraries(${name}_program PRIVATE ${runtime} slipstream_cli)
  set_target_properties(${name}_program PROPERTIES OUTPUT_NAME slipstream RUNTIME_OUTPUT_DIRECTORY ${name})
  target_link_libraries(${name}_tests PRIVATE ${runtime} slipstream_api test_support)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${name}/tests)
  add_dependencies(${name}_tests ${name}_program)
endfunction()

add_executable(stand_in_tests device_choice_test.cpp doctor_test.cpp rules_test.cpp)
link_against(stand_in "cuda_rules;cuda_stand_in")
add_executable(virtual_gpu_tests)
target_link_libraries(virtual_gpu_tests PRIVATE engine_tests)
link_against(virtual_gpu cuda_rules)

add_labelled_tests(stand_in_tests)
add_labelled_tests(virtual_gpu_tests TEST_PREFIX Virtual. TEST_FILTER */gpu)
