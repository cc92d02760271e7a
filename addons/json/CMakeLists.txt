file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
evecs_addon(json ${sources} ../system/disk.c)
evecs_system_parts(evecs_json disk locale)
