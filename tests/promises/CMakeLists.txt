if(NOT TARGET evecs_lua)
  return()
endif()

evecs_test(format_1 format_1_test.c ../addons/mods/folder.c LINK evecs_lua evecs_test_support
  DEFINES DATA="${CMAKE_CURRENT_SOURCE_DIR}/format-1" LIBRARIES="")

evecs_native_mod(promises_mod property/mod/mod.c)
target_link_libraries(promises_mod PRIVATE evecs_jansson)
target_include_directories(promises_mod PRIVATE ${evecs_SOURCE_DIR}/addons/json/include)
file(GLOB sources CONFIGURE_DEPENDS property/*.c)
evecs_plain_test(promises ${sources} LINK evecs_lua DEPENDS promises_mod
  DEFINES SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/property/mod/init.lua"
    LIBRARY="$<TARGET_FILE:promises_mod>")
