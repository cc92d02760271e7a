if(EVECS_CROSS)
  include(cross/cross.cmake)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
endif()

# Any command: evecs_script_test(NAME COMMAND ARGUMENTS...). It runs in the calling folder's build
# folder. Without abort_on_error, Criterion would pass a test that leaks.
function(evecs_script_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1")
endfunction()

# Passes if the command succeeds and prints exactly the file `expected`.
function(evecs_output_test name expected)
  set(command ${ARGN})
  if(EVECS_CROSS AND command MATCHES "\\$<TARGET_FILE:([^>]+)>")
    set(target ${CMAKE_MATCH_1})
    string(REPLACE ${CMAKE_MATCH_0} "${CMAKE_CROSSCOMPILING_EMULATOR};${CMAKE_MATCH_0}" command
      "${command}")
  endif()
  evecs_script_test(${name} ${evecs_SOURCE_DIR}/tests/expect-output.sh ${expected} ${command})
  if(EVECS_CROSS AND target)
    evecs_also_across(${name} ${target})
  endif()
endfunction()

# These three take the arguments of evecs_program and build the target test_NAME.

# A program with its own main, which fails by its exit status.
function(evecs_plain_test name)
  evecs_program(test_${name} ${ARGN})
  evecs_script_test(${name} test_${name})
  if(EVECS_CROSS)
    evecs_test_across(${name})
  endif()
endfunction()

# Criterion tests.
function(evecs_test name)
  evecs_program(test_${name} ${ARGN} LINK PkgConfig::CRITERION)
  if(EVECS_CROSS)
    evecs_script_test(${name} ${cross_folder}/each-test.sh "${left_out_tests}"
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_${name}>)
    evecs_test_across(${name})
  else()
    evecs_script_test(${name} test_${name})
  endif()
endfunction()

# A plain test that is also run under ThreadSanitizer, where Criterion does not work.
add_custom_target(thread_tests)
function(evecs_thread_test name)
  evecs_plain_test(${name} ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY LABELS threads)
  add_dependencies(thread_tests test_${name})
endfunction()

# evecs_fuzz(NAME CORPUS_FOLDER ...), then the arguments of evecs_program, builds fuzz_NAME from a
# LLVMFuzzerTestOneInput. `./dev fuzz` links it with libFuzzer; other builds replay the corpus.
add_custom_target(fuzzers)
function(evecs_fuzz name corpus)
  cmake_path(ABSOLUTE_PATH corpus)
  if(EVECS_SANITIZE MATCHES fuzzer)
    evecs_program(fuzz_${name} ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    file(GENERATE OUTPUT ${evecs_BINARY_DIR}/fuzzers/${name}
      CONTENT "$<TARGET_FILE:fuzz_${name}>\n${corpus}\n")
    add_dependencies(fuzzers fuzz_${name})
  else()
    evecs_program(fuzz_${name} ${evecs_SOURCE_DIR}/tests/replay_corpus.c ${ARGN})
    evecs_script_test(corpus_${name} fuzz_${name} ${corpus})
  endif()
endfunction()

# Each example links the add-ons that it includes, and runs in a fresh copy of its folder.
set(examples_folder ${evecs_SOURCE_DIR}/docs/examples)
function(evecs_test_examples ending)
  file(GLOB examples CONFIGURE_DEPENDS ${examples_folder}/*.${ending})
  foreach(example IN LISTS examples)
    cmake_path(GET example STEM name)
    evecs_included_addons(addons ${example})
    if(NOT addons STREQUAL NOTFOUND)
      evecs_program(example_${name} ${example} LINK ${addons})
      evecs_output_test(example_${name} ${examples_folder}/${name}.out
        --in-copy-of ${examples_folder} $<TARGET_FILE:example_${name}>)
    endif()
  endforeach()
endfunction()

# tests/addons/NAME is built when that add-on is.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  */CMakeLists.txt addons/*/CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")
foreach(folder IN LISTS folders)
  string(REGEX REPLACE "^addons/" evecs_ addon ${folder})
  if(addon STREQUAL folder OR TARGET ${addon})
    add_subdirectory(${folder})
  endif()
endforeach()

evecs_test_examples(c)
if(TARGET evecs_cli)
  evecs_output_test(example_recipes ${examples_folder}/recipes/recipes.out
    $<TARGET_FILE:evecs_cli> test ${examples_folder}/recipes)
  evecs_script_test(example_services $<TARGET_FILE:evecs_cli> test ${examples_folder}/services)
endif()
