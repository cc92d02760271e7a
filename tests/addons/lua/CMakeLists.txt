file(GLOB tests CONFIGURE_DEPENDS *_test.c)
evecs_test(lua ${tests} scripts.c ../mods/folder.c LINK evecs_lua evecs_test_support
  DEFINES SOURCE="${evecs_SOURCE_DIR}" LIBRARIES="")
evecs_plain_test(lua_allocator allocator.c LINK evecs_lua DEFINES SOURCE="${evecs_SOURCE_DIR}")

if(TARGET evecs_cli)
  evecs_script_test(testing ${CMAKE_CURRENT_SOURCE_DIR}/testing_test.sh ${evecs_BINARY_DIR})
endif()
