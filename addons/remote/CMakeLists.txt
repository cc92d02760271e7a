evecs_addon(remote)
