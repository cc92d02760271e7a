evecs_native_mod(bench_rules_mod ${CMAKE_CURRENT_LIST_DIR}/rules.c)
add_dependencies(evecs_bench bench_rules_mod)
target_compile_definitions(evecs_bench PRIVATE
  RULES_MOD="$<TARGET_FILE:bench_rules_mod>" LUA_SOURCES="${CMAKE_CURRENT_LIST_DIR}")
