# The tests link these objects with the rest. Users get them as one shared library, which hides all that it uses.
add_library(slipstream_api OBJECT
  block_kernels.cpp builder.cpp declaration.cpp user_model.cpp writer.cpp writer_plan.cpp ../cli/library_entry.cpp)
target_include_directories(slipstream_api PUBLIC include)
target_link_libraries(slipstream_api PUBLIC slipstream_cli PRIVATE fmt::fmt)
if(SLIPSTREAM_CUDA)
  target_sources(slipstream_api PRIVATE kernels.cu)
endif()

add_library(slipstream_library SHARED)
add_library(slipstream::slipstream ALIAS slipstream_library)
target_link_libraries(slipstream_library PRIVATE slipstream_api)
target_link_options(slipstream_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
# The linker of conda-forge does not follow a library's run path, and so misses the libraries that this one needs.
target_link_options(slipstream_library INTERFACE LINKER:--allow-shlib-undefined)
target_include_directories(slipstream_library INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(slipstream_library INTERFACE cxx_std_17)
target_compile_options(slipstream_library INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
set_target_properties(slipstream_library PROPERTIES
  OUTPUT_NAME slipstream EXPORT_NAME slipstream LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION 1)  # Raise it when a type of the public headers changes its layout.
