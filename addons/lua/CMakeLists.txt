file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
evecs_addon(lua ${sources})
if(EMSCRIPTEN)
  evecs_system_parts(evecs_lua stack)
endif()
# Reading a member makes three calls into Lua's library, and wide loads of fresh stores stall.
evecs_gnu_options(evecs_lua -fno-plt -fno-tree-vectorize -fno-tree-slp-vectorize)
