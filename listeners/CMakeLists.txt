evecs_layer(evecs_listeners evecs_archetype)
# Vector moves of what a caller has just stored in 8-byte pieces would stall.
set_source_files_properties(fire.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
