# The libraries, their headers, the command, a CMake package and pkg-config files. An installed
# copy finds its parts by relative paths, so it may be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evecs)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(origin $ORIGIN)
if(APPLE)
  set(origin @loader_path)
endif()

# evecs_install(TARGET DESCRIPTION REQUIRES LIBS [DEPENDENCY]), where LIBS is pkg-config's line.
function(evecs_install target description requires libs)
  if(NOT TARGET ${target})
    return()
  endif()
  string(REPLACE evecs_ "" short_name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${short_name} INSTALL_RPATH ${origin}
    VERSION ${evecs_VERSION} SOVERSION ${evecs_VERSION_MAJOR}.${evecs_VERSION_MINOR})
  install(TARGETS ${target} EXPORT evecs)
  if(NOT target STREQUAL evecs)
    install(DIRECTORY addons/${short_name}/include/ TYPE INCLUDE)
  endif()

  foreach(dependency IN LISTS ARGN)
    get_target_property(its_module ${dependency} EVECS_PC_REQUIRES)
    get_target_property(its_libs ${dependency} EVECS_PC_LIBS)
    string(APPEND requires " ${its_module}")
    string(APPEND libs " ${its_libs}")
  endforeach()
  string(REPLACE _ - name ${target})
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@lib_to_include@

Name: @name@
Description: @description@
Version: @evecs_VERSION@
Requires: @requires@
Cflags: -I${includedir}
Libs: -L${libdir} @libs@
]])
  install(FILES ${evecs_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# `host_libs` is what addons/CMakeLists.txt gives a host of native mods.
if(WIN32 OR EMSCRIPTEN)
  set(engine_libs "")
elseif(NOT BUILD_SHARED_LIBS AND APPLE)
  set(host_libs -Wl,-export_dynamic)
elseif(NOT BUILD_SHARED_LIBS)
  set(engine_libs "-pthread -lm")
  set(host_libs [[-Wl,--dynamic-list=${libdir}/evecs/exports.list]])
elseif(NOT CMAKE_SKIP_INSTALL_RPATH)
  set(engine_libs [[-Wl,-rpath,${libdir}]])
endif()
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl_libs)

evecs_install(evecs "An archetype ECS whose events are entities" "" "-levecs ${engine_libs}")
evecs_install(evecs_json "JSON values and saves for evecs" evecs -levecs_json evecs_jansson)
evecs_install(evecs_mods "Mods for evecs" evecs-json "${host_libs} -levecs_mods ${dl_libs}")
evecs_install(evecs_lua "Lua mods for evecs" evecs-mods -levecs_lua evecs_lua54)
evecs_install(evecs_remote "The control endpoint and MCP server for evecs" evecs-mods
  -levecs_remote evecs_microhttpd)

set_target_properties(evecs_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS evecs_headers EXPORT evecs INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/ archetype/include/ listeners/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

if(TARGET evecs_mods)
  install(DIRECTORY ${evecs_BINARY_DIR}/addons/mods/include/ TYPE INCLUDE)
endif()
if(TARGET evecs_mods AND NOT BUILD_SHARED_LIBS)
  install(FILES addons/exports.list DESTINATION ${CMAKE_INSTALL_LIBDIR}/evecs)
endif()
if(TARGET evecs_lua)
  install(FILES addons/lua/evecs.d.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/evecs)
endif()
if(TARGET evecs_cli)
  set_target_properties(evecs_cli PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
  install(TARGETS evecs_cli)
endif()

file(CONFIGURE OUTPUT evecsConfig.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
set(evecs_lua_library lua54)
set(evecs_remote_library microhttpd)
foreach(evecs_addon IN LISTS evecs_FIND_COMPONENTS)
  set(evecs_lack "")
  foreach(evecs_library jansson ${evecs_${evecs_addon}_library})
    if(NOT TARGET evecs_${evecs_library} AND NOT evecs_addon MATCHES "^(evecs|headers)$")
      set(evecs_lack "The ${evecs_addon} add-on needs ${evecs_library}, which was not found")
    endif()
  endforeach()
  if(NOT TARGET evecs::${evecs_addon})
    set(evecs_lack "This copy of evecs was built without the ${evecs_addon} add-on")
  endif()
  if(NOT evecs_lack)
    set(evecs_${evecs_addon}_FOUND TRUE)
  elseif(evecs_FIND_REQUIRED_${evecs_addon})
    set(evecs_FOUND FALSE)
    set(evecs_NOT_FOUND_MESSAGE "${evecs_lack}")
  endif()
endforeach()
]])
write_basic_package_version_file(evecsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT evecs NAMESPACE evecs:: FILE targets.cmake DESTINATION ${package_folder})
install(FILES addons/dependencies.cmake ${evecs_BINARY_DIR}/evecsConfig.cmake
  ${evecs_BINARY_DIR}/evecsConfigVersion.cmake DESTINATION ${package_folder})
