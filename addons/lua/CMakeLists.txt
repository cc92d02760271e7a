evecs_addon(lua)
