evecs_addon(mods)
evecs_system_parts(evecs_mods library)
if(UNIX AND NOT EMSCRIPTEN)
  evecs_system_parts(evecs_mods format)
endif()

include(facts.cmake)
evecs_engine_headers(headers)
evecs_write_facts(${CMAKE_CURRENT_BINARY_DIR}/include/evecs/facts.h ${headers})
target_include_directories(evecs_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
