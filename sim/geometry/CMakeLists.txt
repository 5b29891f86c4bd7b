target_sources(slipstream_sim PRIVATE edges.cpp hollows.cpp two_sided.cpp weld.cpp)
