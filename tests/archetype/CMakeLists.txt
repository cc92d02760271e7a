file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_test(archetype ${sources} LINK evecs_test_support)
evecs_fuzz(patterns fuzz/patterns fuzz/patterns.c)
