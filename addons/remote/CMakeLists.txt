evecs_addon(remote)
file(GLOB page CONFIGURE_DEPENDS inspector/*.html inspector/*.css inspector/*.js inspector/*.svg)
evecs_embed(evecs_remote ${page})
