evecs_addon(mods)
