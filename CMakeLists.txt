cmake_minimum_required(VERSION 3.21)
file(STRINGS core/include/evecs/base.h version REGEX "define EVECS_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(evecs VERSION ${version} LANGUAGES C)

option(EVECS_TESTS "Build the tests, which run the examples and the demo too" OFF)
option(EVECS_DEMO "Build the demo" OFF)
option(EVECS_BENCH "Build the benchmarks" OFF)
option(EVECS_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(EVECS_STRICT "Treat strict warnings as errors" OFF)
if(WIN32 AND PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build DLLs, which native mods need" ON)
  # A program finds its DLLs beside it.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${evecs_BINARY_DIR}/bin)
endif()
set(EVECS_SANITIZE "" CACHE STRING "For -fsanitize: address,undefined or thread, for example")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_path(EVECS_STB_DIR stb_ds.h PATH_SUFFIXES stb)
if(NOT EVECS_STB_DIR)
  message(FATAL_ERROR "stb_ds.h is missing: install libstb-dev, or set EVECS_STB_DIR")
endif()

if(NOT WIN32)
  set(math_library m)
endif()

# Options for gcc and clang alone.
function(evecs_gnu_options target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# The settings of all our own code. Private headers are included by their path from the root.
function(evecs_settings target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${evecs_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${EVECS_STB_DIR})
  # A fused multiply-add rounds once, so a processor that has one would write other saves.
  evecs_gnu_options(${target} -ffp-contract=off)
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8 /Zc:preprocessor /experimental:c11atomics)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  endif()
  if(EVECS_STRICT)
    evecs_gnu_options(${target} -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Werror
      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>)
    if(MINGW) # whose own isnan and printf set these off
      evecs_gnu_options(${target} -Wno-float-conversion -Wno-format)
    endif()
  endif()
  if(EVECS_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${EVECS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  endif()
endfunction()

# Those of a library. A mod's DLL asks for evecs.dll by name, whichever compiler built that.
function(evecs_library_settings target)
  evecs_settings(${target})
  target_compile_definitions(${target} PRIVATE EVECS_BUILDING)
  if(WIN32 AND BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES PREFIX "")
  endif()
endfunction()

# One layer of the engine: every source in the calling folder, which sees only the layers below it.
function(evecs_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  evecs_library_settings(${name})
  target_include_directories(${name} PUBLIC include)
  evecs_gnu_options(${name} -falign-functions=32 $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(archetype)
add_subdirectory(listeners)

# The public headers without the code, for a native mod: it calls the engine of its host.
add_library(evecs_headers INTERFACE)
add_library(evecs::headers ALIAS evecs_headers)
foreach(layer core archetype listeners)
  target_include_directories(evecs_headers INTERFACE
    $<BUILD_INTERFACE:${evecs_SOURCE_DIR}/${layer}/include>)
endforeach()

add_library(evecs
  $<TARGET_OBJECTS:evecs_core> $<TARGET_OBJECTS:evecs_archetype> $<TARGET_OBJECTS:evecs_listeners>)
add_library(evecs::evecs ALIAS evecs)
evecs_library_settings(evecs)
target_link_libraries(evecs PUBLIC evecs_headers PRIVATE ${math_library})
if(NOT WIN32 AND NOT EMSCRIPTEN)
  target_link_libraries(evecs PUBLIC Threads::Threads)
endif()
if(EVECS_SANITIZE)
  target_link_options(evecs PUBLIC -fsanitize=${EVECS_SANITIZE})
endif()

# A program of ours: evecs_program(NAME SOURCES... [LINK TARGETS...] [DEFINES NAME=VALUE...]
# [DEPENDS TARGETS...]). It always links the engine.
function(evecs_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;DEFINES;DEPENDS")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  evecs_settings(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK} evecs ${math_library})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINES})
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
endfunction()

# A native mod of ours: evecs_native_mod(NAME SOURCES...) builds NAME.so or NAME.dll.
function(evecs_native_mod name)
  add_library(${name} MODULE ${ARGN})
  evecs_settings(${name})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE evecs_headers)
endfunction()

# Sets `out` to the add-ons whose headers a source includes, or to NOTFOUND if one is not built.
function(evecs_included_addons out source)
  file(STRINGS ${source} addons REGEX "^#include <evecs/(json|mods|lua|remote).h>")
  list(TRANSFORM addons REPLACE ".*/(.*)\\.h>.*" "evecs_\\1")
  set(${out} "${addons}" PARENT_SCOPE)
  foreach(addon IN LISTS addons)
    if(NOT TARGET ${addon})
      set(${out} NOTFOUND PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

add_subdirectory(addons)
if(EVECS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if((EVECS_DEMO OR EVECS_TESTS) AND TARGET evecs_lua AND TARGET evecs_remote)
  add_subdirectory(docs/examples/arena)
endif()
if(EVECS_BENCH)
  add_subdirectory(bench)
endif()
if(EVECS_INSTALL)
  include(install.cmake)
endif()
