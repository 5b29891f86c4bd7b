target_sources(slipstream_tests PRIVATE
  earlier_checkpoint_test.cpp meshes_test.cpp repair_test.cpp saved_meshes_test.cpp scenes_test.cpp set_up_test.cpp)
target_compile_definitions(slipstream_tests PRIVATE ASSIMP_VERSION="${assimp_VERSION}")
