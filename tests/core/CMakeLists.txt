file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_test(core ${sources} LINK evecs_test_support)
evecs_fuzz(declarations fuzz/declarations fuzz/declarations.c)
