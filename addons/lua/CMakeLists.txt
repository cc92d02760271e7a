file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
evecs_addon(lua ${sources})
# Reading one member makes three calls into the Lua library.
target_compile_options(evecs_lua PRIVATE -fno-plt)
