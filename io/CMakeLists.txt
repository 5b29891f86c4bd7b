add_library(slipstream_io STATIC
  array_file.cpp chart.cpp checkpoint.cpp compress.cpp courier.cpp csv.cpp elastic_pool.cpp encoder.cpp files.cpp folder.cpp
  frames.cpp hdf5.cpp joint_stream.cpp launcher.cpp lock.cpp monitor_file.cpp parts.cpp pictures.cpp plot.cpp
  publisher.cpp results.cpp ring.cpp series_index.cpp surfaces.cpp team.cpp trace.cpp workers.cpp)
target_link_libraries(slipstream_io
  PUBLIC slipstream_options Boost::thread
  PRIVATE fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json PkgConfig::libisal ${VTK_LIBRARIES})

if(SLIPSTREAM_WITH_MPI)
  target_sources(slipstream_io PRIVATE mpi_team.cpp)
  target_link_libraries(slipstream_io PRIVATE MPI::MPI_C)
  target_compile_definitions(slipstream_io PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  target_sources(slipstream_io PRIVATE mpi_absent.cpp)
endif()

add_subdirectory(mesh)
