target_sources(slipstream_tests PRIVATE meshes_test.cpp)
