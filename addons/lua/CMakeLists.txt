evecs_addon(lua)
# Reading one member makes three calls into the Lua library.
target_compile_options(evecs_lua PRIVATE -fno-plt)
