add_library(slipstream_io STATIC
  array_file.cpp checkpoint.cpp compress.cpp csv.cpp encoder.cpp files.cpp folder.cpp frames.cpp hdf5.cpp lock.cpp
  monitor_file.cpp publisher.cpp results.cpp ring.cpp trace.cpp workers.cpp
  mesh.cpp mesh_length.cpp pictures.cpp plain_obj.cpp plot.cpp surfaces.cpp)
target_link_libraries(slipstream_io
  PUBLIC slipstream_options Boost::thread
  PRIVATE fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json PkgConfig::libisal ${VTK_LIBRARIES})
