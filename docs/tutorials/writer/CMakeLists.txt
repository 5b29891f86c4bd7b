cmake_minimum_required(VERSION 3.25)
project(pendulums LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# With nvcc the program runs on GPUs and on the CPU; without it, on the CPU.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)  # Later GPUs compile the last when the program starts.
  endif()
  enable_language(CUDA)
  set_source_files_properties(slab.cpp PROPERTIES LANGUAGE CUDA)
endif()

find_package(slipstream REQUIRED)
find_package(Threads REQUIRED)

add_executable(pendulums main.cpp slab.cpp)
target_link_libraries(pendulums PRIVATE slipstream::slipstream Threads::Threads)
