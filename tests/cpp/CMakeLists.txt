enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

evecs_test(cpp components_test.cpp rules_test.cpp)

evecs_plain_test(cpp_bare bare.cpp)
target_compile_options(test_cpp_bare PRIVATE -fno-exceptions -fno-rtti)

if(TARGET evecs_lua AND TARGET evecs_remote)
  # As a modder would build it: its symbols are visible, and it really goes when it is unloaded.
  foreach(edition 1 2)
    evecs_native_mod(cpp_mod${edition} mod.cpp)
    target_compile_definitions(cpp_mod${edition} PRIVATE EDITION=${edition})
    target_include_directories(cpp_mod${edition} PRIVATE ${evecs_SOURCE_DIR}/addons/mods/include)
    set_target_properties(cpp_mod${edition} PROPERTIES CXX_VISIBILITY_PRESET default)
  endforeach()
  evecs_test(cpp_addons addons_test.cpp LINK evecs_lua evecs_remote DEPENDS cpp_mod1 cpp_mod2
    DEFINES MOD1="$<TARGET_FILE:cpp_mod1>" MOD2="$<TARGET_FILE:cpp_mod2>")
endif()

evecs_test_examples(cpp)
