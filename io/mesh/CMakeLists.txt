target_sources(slipstream_io PRIVATE mesh.cpp mesh_length.cpp plain_obj.cpp)
