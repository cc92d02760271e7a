cmake_minimum_required(VERSION 3.21)
file(STRINGS core/include/evecs/base.h version REGEX "define EVECS_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(evecs VERSION ${version} LANGUAGES C)

option(EVECS_TESTS "Build the tests, the examples and the demo" OFF)
option(EVECS_BENCH "Build the benchmarks" OFF)
option(EVECS_STRICT "Treat strict warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_path(EVECS_STB_DIR stb_ds.h PATH_SUFFIXES stb)
if(NOT EVECS_STB_DIR)
  message(FATAL_ERROR "stb_ds.h is missing: install libstb-dev, or set EVECS_STB_DIR")
endif()

# The settings of all our own code. Private headers are included by their path from the root.
function(evecs_settings target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${evecs_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${EVECS_STB_DIR})
  if(EVECS_STRICT)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Werror
      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>)
  endif()
endfunction()

# One layer of the engine: every source in the calling folder, which sees only the layers below it.
function(evecs_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} OBJECT ${sources})
  evecs_settings(${name})
  target_include_directories(${name} PUBLIC include)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(archetype)
add_subdirectory(listeners)

add_library(evecs
  $<TARGET_OBJECTS:evecs_core> $<TARGET_OBJECTS:evecs_archetype> $<TARGET_OBJECTS:evecs_listeners>)
add_library(evecs::evecs ALIAS evecs)
foreach(layer core archetype listeners)
  target_include_directories(evecs PUBLIC $<BUILD_INTERFACE:${evecs_SOURCE_DIR}/${layer}/include>)
endforeach()
target_link_libraries(evecs PUBLIC Threads::Threads)
