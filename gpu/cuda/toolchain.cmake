# Turns the CUDA language on. The default architectures are those from sm_70 to sm_120 that this nvcc knows.
# A project around this one may have left its own at CUDA 12's default, sm_52, which the kernels cannot use.
list(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX "^[1-6][0-9](-|$)")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_architectures)
  # Code for x.0 runs on all of x.y. The PTX from 90 on serves generations that have no code here.
  foreach(architecture IN ITEMS 70-real 75-real 80-real 90 100-real 120)
    string(REPLACE "-real" "" number ${architecture})
    if(known_architectures MATCHES "sm_${number}")
      list(APPEND default_architectures ${architecture})
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${default_architectures})
endif()

enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake 3.25.1 does not know that nvcc has it.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit 12 REQUIRED)
