# The mods are put together in the build folder, where the host finds them.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} mods/*/*.json mods/*/*.lua)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
foreach(mod armor safe_zone)
  evecs_native_mod(arena_${mod} mods/${mod}/mod.c)
  set_target_properties(arena_${mod} PROPERTIES
    OUTPUT_NAME mod LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mods/${mod})
endforeach()

evecs_program(arena host.c practice.c LINK evecs_lua evecs_remote DEPENDS arena_armor arena_safe_zone)
if(EVECS_TESTS)
  evecs_output_test(demo ${CMAKE_CURRENT_SOURCE_DIR}/arena.out $<TARGET_FILE:arena>)
endif()
