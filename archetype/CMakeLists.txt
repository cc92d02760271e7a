evecs_layer(evecs_archetype evecs_core)
# A record's four words take longer to pack into a vector than to store.
target_compile_options(evecs_archetype PRIVATE -fno-tree-slp-vectorize)
