evecs_layer(evecs_listeners evecs_archetype)
# These loops are short, and a vector load of what was just stored in smaller pieces would stall.
target_compile_options(evecs_listeners PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
