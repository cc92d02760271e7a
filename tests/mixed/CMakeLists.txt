if(NOT TARGET evecs_lua)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_thread_test(mixed ${sources} ../promises/property/story.c ../support/knot.c LINK evecs_lua
  DEFINES MODS="${CMAKE_CURRENT_SOURCE_DIR}/mods")
add_custom_target(long_mixed COMMAND test_mixed 1000 12 3000 USES_TERMINAL)
