evecs_test(remote calls.c changes_test.c events_test.c feed_test.c looking_test.c requests_test.c
  world_test.c LINK evecs_remote evecs_test_support)
evecs_fuzz(requests corpus fuzz.c LINK evecs_remote)

# These start the real command. The clients come from package.json, which `./dev test` installs.
if(TARGET evecs_cli)
  find_program(EVECS_NODE node REQUIRED)
  evecs_native_mod(remote_noisy noisy.c)
  foreach(name attach clients guards manual pipe)
    evecs_script_test(remote_${name} ${CMAKE_COMMAND} -E env
      EVECS=$<TARGET_FILE:evecs_cli> NOISY_MOD=$<TARGET_FILE:remote_noisy>
      ${EVECS_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  endforeach()

  find_program(EVECS_CHROMIUM NAMES chromium chromium-browser google-chrome)
  evecs_program(remote_crowd inspector/crowd.c LINK evecs_remote)
  set(browse ${CMAKE_COMMAND} -E env CHROMIUM=${EVECS_CHROMIUM} CROWD=$<TARGET_FILE:remote_crowd>)
  add_custom_target(inspector_pace USES_TERMINAL
    COMMAND ${browse} ${EVECS_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/inspector/pace.js)
  add_dependencies(inspector_pace remote_crowd)
  evecs_script_test(remote_inspector ${browse} EVECS=$<TARGET_FILE:evecs_cli>
    ARENA=$<TARGET_FILE:arena> ${EVECS_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/inspector/all.test.js)
  set_tests_properties(remote_inspector PROPERTIES TIMEOUT 900)
endif()
