# Installs the build folder BUILD under WORK, and builds the installed tutorials against that package, as a user would.
file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
foreach(tutorial IN ITEMS wave writer)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND}
    -S ${WORK}/prefix/share/doc/slipstream/docs/tutorials/${tutorial} -B ${WORK}/${tutorial} -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${WORK}/prefix -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_CUDA_COMPILER=${NVCC}
    "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Wshadow" -DCMAKE_COMPILE_WARNING_AS_ERROR=${WERROR})
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/${tutorial} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
