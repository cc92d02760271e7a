# Link evecs_test_support and include "tests/support/fixture.h" or "tests/support/game.h".
add_library(evecs_test_support STATIC crowd.c fixture.c game.c knot.c)
evecs_settings(evecs_test_support)
target_link_libraries(evecs_test_support PUBLIC evecs PkgConfig::CRITERION)
