file(GLOB tests CONFIGURE_DEPENDS *_test.c)
evecs_test(json ${tests} support.c sample.c versions.c LINK evecs_json evecs_test_support
  DEFINES FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
evecs_fuzz(saves corpus fuzz_saves.c sample.c LINK evecs_json)
evecs_thread_test(background background.c LINK evecs_json)
