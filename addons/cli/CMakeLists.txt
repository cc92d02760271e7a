file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_program(evecs_cli ${sources} LINK evecs_lua evecs_remote)
evecs_system_parts(evecs_cli process)
set_target_properties(evecs_cli PROPERTIES OUTPUT_NAME evecs PDB_NAME evecs_cli)

# What `evecs new` writes is compiled in, so that the command needs no files of its own.
file(GLOB templates CONFIGURE_DEPENDS templates/*)
evecs_embed(evecs_cli ${templates} ${evecs_SOURCE_DIR}/addons/lua/evecs.d.lua)
