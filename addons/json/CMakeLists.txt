evecs_addon(json)
