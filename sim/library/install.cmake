# What `cmake --install` and CPack deliver: the program, the library and its CMake package, the manual, and the
# source of the Python package.
include(CMakePackageConfigHelpers)

set_target_properties(slipstream slipstream_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS slipstream)
install(TARGETS slipstream_library EXPORT slipstream)
install(DIRECTORY sim/library/include/ TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE PATTERN out EXCLUDE)
install(DIRECTORY sim/python DESTINATION ${CMAKE_INSTALL_DATADIR}/slipstream PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/slipstream)
install(EXPORT slipstream NAMESPACE slipstream:: FILE slipstream-config.cmake DESTINATION ${package_folder})
# Programs written for an earlier release build with any later one.
write_basic_package_version_file(slipstream-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/slipstream-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Slipstream project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs a case file on all GPUs of a machine, and writes a ParaView series.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(SLIPSTREAM_WITH_MPI)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
endif()
include(CPack)
