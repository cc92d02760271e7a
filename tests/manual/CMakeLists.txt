if(TARGET evecs_cli AND NOT EVECS_CROSS)
  find_package(Python3 REQUIRED)
  evecs_program(example_tutorial ${evecs_SOURCE_DIR}/docs/examples/tutorial/game.c LINK evecs_lua)
  evecs_script_test(example_tutorial Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.py
    ${evecs_SOURCE_DIR}/docs $<TARGET_FILE:example_tutorial> $<TARGET_FILE:evecs_cli>)
endif()
