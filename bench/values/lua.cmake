target_compile_definitions(evecs_bench PRIVATE VALUES_MODS="${CMAKE_CURRENT_LIST_DIR}/mods")
