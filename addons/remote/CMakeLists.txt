evecs_addon(remote)
evecs_system_parts(evecs_remote browser sockets)
file(GLOB page CONFIGURE_DEPENDS inspector/*.html inspector/*.css inspector/*.js inspector/*.svg)
evecs_embed(evecs_remote ${page})
