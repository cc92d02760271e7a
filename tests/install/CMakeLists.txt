# These build evecs afresh, as its users do. They need every add-on's libraries.
if(TARGET evecs_cli)
  foreach(way static shared bare fetched)
    evecs_script_test(install_${way} ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way})
  endforeach()
endif()
