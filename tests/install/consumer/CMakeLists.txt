cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(EVECS_URL)
  include(FetchContent)
  FetchContent_Declare(evecs GIT_REPOSITORY ${EVECS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(evecs)
elseif(EVECS_SOURCE)
  add_subdirectory(${EVECS_SOURCE} evecs)
else()
  find_package(evecs 0.1 REQUIRED COMPONENTS lua remote)
endif()

add_executable(first first.c)
target_link_libraries(first PRIVATE evecs::evecs)

add_executable(host host.c)
target_link_libraries(host PRIVATE evecs::lua evecs::remote)

add_library(mod MODULE mod.c)
set_target_properties(mod PROPERTIES PREFIX "")
target_link_libraries(mod PRIVATE evecs::headers)

# The rest checks that evecs left this project as it was.
foreach(setting CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_C_STANDARD
    CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_POSITION_INDEPENDENT_CODE BUILD_SHARED_LIBS BUILD_TESTING)
  if(${setting})
    message(FATAL_ERROR "${setting} became ${${setting}}")
  endif()
endforeach()
foreach(target thread_tests example_first demo evecs_bench)
  if(TARGET ${target})
    message(FATAL_ERROR "evecs added the target ${target}")
  endif()
endforeach()
add_custom_target(no_flags ALL VERBATIM COMMAND test -z
  "$<TARGET_PROPERTY:host,COMPILE_OPTIONS>$<TARGET_PROPERTY:host,COMPILE_DEFINITIONS>")
