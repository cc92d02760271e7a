evecs_layer(evecs_archetype evecs_core)
# A record's four words take longer to pack into a vector than to store.
evecs_gnu_options(evecs_archetype -fno-tree-slp-vectorize)
