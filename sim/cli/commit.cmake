# Writes the source of commit.hpp into OUTPUT. It runs at every build, and touches the file only if it changes.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "sim/cli/commit.hpp"

const char* slipstream::cli::commit() { return "@commit@"; }
]] @ONLY)
