file(GLOB tests CONFIGURE_DEPENDS *_test.c)
evecs_test(lua ${tests} scripts.c ../mods/folder.c LINK evecs_lua evecs_test_support
  DEFINES SOURCE="${evecs_SOURCE_DIR}" LIBRARIES="")
