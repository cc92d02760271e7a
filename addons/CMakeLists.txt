# Each add-on is built when all that it needs is there, unless its option (EVECS_JSON, ...) is off.
set(json_needs evecs_jansson)
set(mods_needs evecs_json)
set(lua_needs evecs_mods evecs_lua54)
set(remote_needs evecs_mods evecs_microhttpd)
set(cli_needs evecs_lua evecs_remote)

include(dependencies.cmake)

# Gives a target its parts of the system layer, each in this platform's version or else in POSIX's.
function(evecs_system_parts target)
  set(layer ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/system)
  if(WIN32)
    set(platform windows)
    target_link_libraries(${target} PRIVATE advapi32 shell32 ws2_32)
  elseif(EMSCRIPTEN)
    set(platform web)
  endif()
  foreach(part IN LISTS ARGN)
    if(platform AND EXISTS ${layer}/${platform}/${part}.c)
      target_sources(${target} PRIVATE ${layer}/${platform}/${part}.c)
    else()
      target_sources(${target} PRIVATE ${layer}/posix/${part}.c)
    endif()
  endforeach()
endfunction()

# The library evecs::NAME, from the given sources or else all in the calling folder.
function(evecs_addon name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
  endif()
  add_library(evecs_${name} ${sources})
  add_library(evecs::${name} ALIAS evecs_${name})
  evecs_library_settings(evecs_${name})
  target_include_directories(evecs_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(evecs_${name} PUBLIC evecs ${${name}_needs} PRIVATE ${math_library})
endfunction()

# Compiles files into a target. In embedded.h, a.txt is the array embedded_a_txt with a zero after
# its bytes, and EMBEDDED_FILES is a {name, array, size} for each file.
function(evecs_embed target)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/embedded.h)
  add_custom_command(OUTPUT ${header} DEPENDS ${script} ${ARGN} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${header} "-DFILES=${ARGN}" -P ${script})
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

foreach(name json mods lua remote cli)
  string(TOUPPER EVECS_${name} wanted)
  option(${wanted} "Build the ${name} add-on if what it needs is found" ON)
  set(missing "")
  foreach(need IN LISTS ${name}_needs)
    if(NOT TARGET ${need})
      string(REPLACE evecs_ "" need ${need})
      list(APPEND missing ${need})
    endif()
  endforeach()
  if(${wanted} AND missing)
    list(JOIN missing " and " missing)
    message(STATUS "evecs: leaving out the ${name} add-on, which needs ${missing}")
  elseif(${wanted})
    add_subdirectory(${name})
  endif()
endforeach()

# Native mods find the engine in their host, so a static host holds all of it and exports it. It
# exports nothing else, or its own functions would replace a mod's of the same name.
if(TARGET evecs_mods)
  target_include_directories(evecs_headers INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/json/include>
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/mods/include>)
  target_link_libraries(evecs_mods PRIVATE ${CMAKE_DL_LIBS})
  if(APPLE AND NOT BUILD_SHARED_LIBS)
    target_link_options(evecs_mods INTERFACE LINKER:-export_dynamic)
  elseif(NOT BUILD_SHARED_LIBS AND NOT WIN32 AND NOT EMSCRIPTEN)
    target_link_options(evecs_mods INTERFACE
      $<BUILD_INTERFACE:-Wl,--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list>
      $<INSTALL_INTERFACE:-Wl,--dynamic-list=$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/evecs/exports.list>)
  endif()
endif()
