# These build evecs afresh, as its users do. They need every add-on's libraries.
if(TARGET evecs_cli)
  foreach(way static shared bare fetched dependencies)
    evecs_script_test(install_${way} ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way})
  endforeach()

  # Only so that the strict builds and clang-tidy see them.
  add_library(install_consumer OBJECT consumer/host.c consumer/mod.c consumer/own_stb_ds.c)
  evecs_settings(install_consumer)
  target_link_libraries(install_consumer PRIVATE evecs_lua)
endif()

set(amalgamation ${CMAKE_CURRENT_SOURCE_DIR}/amalgamation.sh ${EVECS_STB_DIR}/stb_ds.h)
evecs_script_test(amalgamation_gcc ${amalgamation} gcc -O2)
evecs_script_test(amalgamation_clang ${amalgamation} clang)
