file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_program(evecs_cli ${sources} LINK evecs_lua evecs_remote)
set_target_properties(evecs_cli PROPERTIES OUTPUT_NAME evecs)

# What `evecs new` writes is compiled in, so that the command needs no files of its own.
file(GLOB templates CONFIGURE_DEPENDS templates/*)
evecs_embed(evecs_cli ${templates} ${evecs_SOURCE_DIR}/addons/lua/evecs.d.lua)
