file(GLOB tests CONFIGURE_DEPENDS *_test.c)
evecs_test(json ${tests} support.c sample.c versions.c LINK evecs_json evecs_test_support
  DEFINES FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
if(TARGET evecs_lua)
  evecs_fuzz(saves corpus fuzz_saves.c sample.c LINK evecs_lua
    DEFINES MODS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz_mods")
  if(EVECS_SANITIZE MATCHES fuzzer)
    target_sources(fuzz_saves PRIVATE ../../support/json_mutator.c)
  endif()
endif()
evecs_thread_test(background background.c LINK evecs_json)
