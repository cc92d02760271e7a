evecs_script_test(cli ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh ${evecs_BINARY_DIR})

evecs_test(example_mods examples_test.c LINK evecs_lua evecs_test_support
  DEFINES EXAMPLE_MODS="${evecs_SOURCE_DIR}/tests/addons/example_mods")

foreach(file native/mod.json script/mod.json script/init.lua)
  configure_file(soak/${file} soak_mods/${file} COPYONLY)
endforeach()
evecs_native_mod(soak_native soak/native/mod.c)
set_target_properties(soak_native PROPERTIES
  OUTPUT_NAME mod LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/soak_mods/native)
evecs_program(soak soak.c LINK evecs_lua DEPENDS soak_native)
evecs_script_test(soak soak soak_mods 50000)
add_custom_target(long_soak COMMAND soak soak_mods 10000000 USES_TERMINAL)
