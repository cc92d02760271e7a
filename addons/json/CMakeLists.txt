file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
evecs_addon(json ${sources} ../system/paths.c)
evecs_system_parts(evecs_json disk locale)
