evecs_addon(mods)
evecs_system_parts(evecs_mods library)
if(UNIX AND NOT EMSCRIPTEN)
  evecs_system_parts(evecs_mods format)
endif()

include(facts.cmake)
evecs_listed_headers(headers)
evecs_write_facts(${CMAKE_CURRENT_BINARY_DIR}/include/evecs/facts.h ${headers})
target_include_directories(evecs_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)

# A mod is a MODULE. It has to name the DLLs that it calls, or be let off naming libraries at all.
set(is_mod $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
if(WIN32 AND BUILD_SHARED_LIBS)
  target_link_libraries(evecs_headers INTERFACE $<${is_mod}:evecs::mods>)
elseif(APPLE)
  target_link_options(evecs_headers INTERFACE $<${is_mod}:LINKER:-undefined,dynamic_lookup>)
endif()
