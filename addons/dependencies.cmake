# The add-ons' libraries, as the targets evecs_jansson, evecs_lua54 and evecs_microhttpd. The
# installed package reads this file too.
find_package(PkgConfig QUIET)

# Sets `found` to the first of those targets that is a library.
macro(evecs_first_library)
  foreach(candidate ${ARGN})
    if(NOT found AND TARGET ${candidate})
      get_target_property(type ${candidate} TYPE)
      if(type MATCHES _LIBRARY)
        set(found ${candidate})
      endif()
    endif()
  endforeach()
endmacro()

# Takes the first of: a target that the project has, a CMake package, a pkg-config module, and what
# CMake's own module finds. The version is from LEAST on, and under BELOW. EVECS_PC_REQUIRES and
# EVECS_PC_LIBS on the target say what a pkg-config file should ask for.
function(evecs_find_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LEAST;BELOW;FINDER" "TARGETS;PACKAGES;MODULES")
  if(TARGET evecs_${name})
    return()
  endif()
  set(found "")
  set(includes "")
  set(libs "")
  list(GET arg_MODULES 0 module)
  set(requires "${module} >= ${arg_LEAST}")

  evecs_first_library(${arg_TARGETS})
  foreach(package IN LISTS arg_PACKAGES)
    if(NOT found)
      # Not as a range, which many packages' version files refuse.
      find_package(${package} ${arg_LEAST} CONFIG QUIET)
      if(${package}_FOUND AND ${package}_VERSION VERSION_LESS arg_BELOW)
        evecs_first_library(${arg_TARGETS})
      endif()
    endif()
  endforeach()

  foreach(module IN LISTS arg_MODULES)
    string(MAKE_C_IDENTIFIER EVECS_PC_${module} prefix)
    if(NOT found AND PKG_CONFIG_FOUND)
      pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL "${module} >= ${arg_LEAST}")
      if(${prefix}_FOUND AND ${prefix}_VERSION VERSION_LESS arg_BELOW)
        set(found PkgConfig::${prefix})
        set(requires "${module} >= ${arg_LEAST}")
      endif()
    endif()
  endforeach()

  if(NOT found AND arg_FINDER)
    find_package(${arg_FINDER} ${arg_LEAST} EXACT MODULE QUIET)
    string(TOUPPER ${arg_FINDER} prefix)
    if(${arg_FINDER}_FOUND)
      set(found ${${prefix}_LIBRARIES})
      set(includes ${${prefix}_INCLUDE_DIR})
      list(TRANSFORM found REPLACE "^([a-z]+)$" "-l\\1" OUTPUT_VARIABLE libs)
      list(JOIN libs " " libs)
      set(requires "")
    endif()
  endif()

  if(found)
    add_library(evecs_${name} INTERFACE IMPORTED GLOBAL)
    set_target_properties(evecs_${name} PROPERTIES
      INTERFACE_LINK_LIBRARIES "${found}" INTERFACE_INCLUDE_DIRECTORIES "${includes}"
      EVECS_PC_REQUIRES "${requires}" EVECS_PC_LIBS "${libs}")
  endif()
endfunction()

evecs_find_dependency(jansson LEAST 2.13 BELOW 3
  TARGETS jansson::jansson jansson PACKAGES jansson MODULES jansson)
evecs_find_dependency(lua54 LEAST 5.4 BELOW 5.5 FINDER Lua
  TARGETS Lua::Lua Lua::lua lua::lua unofficial::lua::lua lua54 lua5.4 lua_static liblua lua
  PACKAGES Lua lua unofficial-lua MODULES lua5.4 lua-5.4 lua54 lua)
evecs_find_dependency(microhttpd LEAST 0.9.71 BELOW 2
  TARGETS libmicrohttpd::libmicrohttpd unofficial::libmicrohttpd::libmicrohttpd microhttpd
  PACKAGES libmicrohttpd unofficial-libmicrohttpd MODULES libmicrohttpd)
