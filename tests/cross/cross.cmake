# In a build by `./dev cross`: what stands in for Criterion, and how tests are chosen and run.
set(cross_folder ${CMAKE_CURRENT_LIST_DIR})
include(${cross_folder}/left_out.cmake)
list(JOIN left_out_tests | left_out_tests)

add_library(evecs_test_posix INTERFACE)
if(WIN32)
  add_library(evecs_test_windows STATIC ${cross_folder}/windows/posix.c)
  evecs_settings(evecs_test_windows)
  target_link_libraries(evecs_test_posix INTERFACE evecs_test_windows)
  target_compile_options(evecs_test_posix INTERFACE "SHELL:-include ${cross_folder}/windows/posix.h")
endif()

add_library(evecs_stand_in STATIC ${cross_folder}/criterion/main.c)
add_library(PkgConfig::CRITERION ALIAS evecs_stand_in)
evecs_settings(evecs_stand_in)
target_include_directories(evecs_stand_in SYSTEM PUBLIC ${cross_folder})
target_link_libraries(evecs_stand_in PUBLIC evecs_test_posix)

# Has `./dev cross` build the target and run the test, unless that is left out.
add_custom_target(cross_tests)
function(evecs_also_across name target)
  if(NOT name IN_LIST left_out_programs)
    set_property(TEST ${name} APPEND PROPERTY LABELS cross)
    add_dependencies(cross_tests ${target})
  endif()
endfunction()

# The same for a program of tests, whose own code need not be fast.
function(evecs_test_across name)
  evecs_also_across(${name} test_${name})
  get_target_property(sources test_${name} SOURCES)
  foreach(file IN LISTS left_out_files)
    list(FILTER sources EXCLUDE REGEX "(^|/)${file}$")
  endforeach()
  set_target_properties(test_${name} PROPERTIES SOURCES "${sources}")
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE evecs_test_posix)
endfunction()
