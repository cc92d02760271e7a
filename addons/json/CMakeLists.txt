file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
evecs_addon(json ${sources})
