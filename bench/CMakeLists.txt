enable_language(CXX)
find_package(EnTT 3.16 CONFIG QUIET)
find_package(flecs CONFIG QUIET)

evecs_program(evecs_bench DEFINES WITH_ENTT=$<BOOL:${EnTT_FOUND}> WITH_FLECS=$<BOOL:${flecs_FOUND}>)
set_target_properties(evecs_bench PROPERTIES CXX_STANDARD 20)
# A descriptor's members default to zero.
target_compile_options(evecs_bench PRIVATE -Wno-missing-field-initializers)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
if(EnTT_FOUND)
  target_link_libraries(evecs_bench PRIVATE EnTT::EnTT)
else()
  list(FILTER sources EXCLUDE REGEX "/entt\\.cpp$")
endif()
if(flecs_FOUND)
  target_link_libraries(evecs_bench PRIVATE
    $<IF:$<TARGET_EXISTS:flecs::flecs_static>,flecs::flecs_static,flecs::flecs>)
else()
  list(FILTER sources EXCLUDE REGEX "/flecs\\.cpp$")
endif()

# NAME.cpp joins when the add-ons that it includes are built. NAME.cmake builds what else it needs.
foreach(source IN LISTS sources)
  evecs_included_addons(addons ${source})
  if(NOT addons STREQUAL NOTFOUND)
    target_sources(evecs_bench PRIVATE ${source})
    target_link_libraries(evecs_bench PRIVATE ${addons})
    cmake_path(REPLACE_EXTENSION source cmake)
    include(${source} OPTIONAL)
  endif()
endforeach()
