# What differs from one platform to the next. These run here, and by `./dev cross` on the others.
evecs_test(plain_c plain_c_test.c LINK evecs_test_support DEFINES EVECS_PLAIN_C)

if(NOT TARGET evecs_lua)
  return()
endif()

set(folder_helpers ../addons/mods/folder.c)
evecs_test(platform_files files_test.c ${folder_helpers} LINK evecs_mods evecs_test_support
  DEFINES LIBRARIES="")

# `./dev cross` compares the saves that this writes on each platform.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  numbers/* ../addons/example_mods/*/*)
foreach(file IN LISTS files)
  string(REGEX MATCH "[^/]+/[^/]+$" in_mods ${file})
  configure_file(${file} mods/${in_mods} COPYONLY)
endforeach()
evecs_program(same_saves same_saves.c LINK evecs_lua)
set_target_properties(same_saves PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${evecs_BINARY_DIR}/bin)

if(EMSCRIPTEN)
  return()
endif()

# Built as by someone who has read nothing: with default visibility and no flags of ours.
enable_language(CXX)
add_library(mods_counter MODULE libraries/counter.cpp)
set_target_properties(mods_counter PROPERTIES PREFIX "")
target_link_libraries(mods_counter PRIVATE evecs_headers)
target_include_directories(mods_counter PRIVATE ${evecs_SOURCE_DIR})

add_library(mods_helper SHARED libraries/helper.c)
set_target_properties(mods_helper PROPERTIES PREFIX "" NO_SONAME ON
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mods_helper PRIVATE evecs_headers)
evecs_native_mod(mods_helped libraries/helped.c)
set_target_properties(mods_helped PROPERTIES BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN;$ORIGIN/lib;$ORIGIN/..;$ORIGIN/../..")
add_dependencies(mods_helped mods_helper)
if(WIN32)
  target_link_libraries(mods_helped PRIVATE mods_helper)
else()
  target_link_libraries(mods_helped PRIVATE -L${CMAKE_CURRENT_BINARY_DIR} -l:mods_helper.so)
endif()
evecs_test(platform_libraries libraries_test.c ${folder_helpers} LINK evecs_mods evecs_test_support
  DEPENDS mods_counter mods_helped DEFINES LIBRARIES="${CMAKE_CURRENT_BINARY_DIR}")

evecs_thread_test(comma_locale comma_locale.c LINK evecs_lua
  DEFINES NUMBERS="${CMAKE_CURRENT_SOURCE_DIR}/numbers")
if(NOT WIN32)
  add_custom_command(TARGET test_comma_locale POST_BUILD
    COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/de-DE)
  set_property(TEST comma_locale APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()

if(TARGET evecs_cli)
  evecs_script_test(platform_command ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh
    ${evecs_BINARY_DIR})
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set_property(TEST platform_command APPEND PROPERTY ENVIRONMENT "EMULATOR=${emulator}")
  if(EVECS_CROSS)
    set_property(TEST platform_command APPEND PROPERTY ENVIRONMENT
      "CC=${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}" "OS=$<$<BOOL:${WIN32}>:Windows_NT>"
      PKG_CONFIG_LIBDIR=${EVECS_CROSS_LIBRARIES}/lib/pkgconfig)
    evecs_also_across(platform_command evecs_cli)
  endif()
endif()
