# The add-ons' libraries. The installed package reads this file too.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(EVECS_JANSSON QUIET IMPORTED_TARGET GLOBAL jansson)
  pkg_search_module(EVECS_LUA54 QUIET IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54)
  pkg_check_modules(EVECS_MICROHTTPD QUIET IMPORTED_TARGET GLOBAL libmicrohttpd)
endif()
