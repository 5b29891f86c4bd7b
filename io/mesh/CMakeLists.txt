target_sources(slipstream_io PRIVATE
  3mf.cpp child_process.cpp contents.cpp gltf.cpp importer.cpp mesh.cpp obj.cpp ply.cpp polygons.cpp stl.cpp
  writers.cpp)
target_link_libraries(slipstream_io PRIVATE LibArchive::LibArchive PkgConfig::assimp ZLIB::ZLIB)
