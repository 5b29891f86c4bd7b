# Turns the CUDA language on, and chooses the architectures unless the user has.
set(SLIPSTREAM_GPUS all CACHE STRING "Compile for all GPUs from sm_70 to sm_120, or only for those that are present")

# A project around this one may have left its own at CUDA 12's default, sm_52, which the kernels cannot use.
list(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX "^[1-6][0-9](-|$)")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_architectures)
  function(keep_known result)
    foreach(architecture IN LISTS ARGN)
      string(REPLACE "-real" "" number ${architecture})
      if(number GREATER_EQUAL 70 AND known_architectures MATCHES "sm_${number}")
        list(APPEND known ${architecture})
      endif()
    endforeach()
    set(${result} ${known} PARENT_SCOPE)
  endfunction()

  # Code for x.0 runs on all of x.y. The PTX from 90 on serves generations that have no code here.
  keep_known(architectures 70-real 75-real 80-real 90 100-real 120)
  if(SLIPSTREAM_GPUS STREQUAL "present")
    list(GET architectures 0 oldest)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
    list(TRANSFORM present REPLACE "\\." "")
    list(REMOVE_DUPLICATES present)
    keep_known(architectures ${present})
    if(NOT architectures)
      string(REPLACE "-real" "-virtual" architectures ${oldest})
      message(STATUS "Slipstream: building portable GPU code, since no supported GPU is present. "
        "For full speed on another machine, set CUDAARCHS to its architecture, such as 90")
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures})
endif()

enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake 3.25.1 does not know that nvcc has it.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit 12 REQUIRED)
