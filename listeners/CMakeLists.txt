evecs_layer(evecs_listeners evecs_archetype)
# These loops are short, and a vector load of what was just stored in smaller pieces would stall.
evecs_gnu_options(evecs_listeners -fno-tree-vectorize -fno-tree-slp-vectorize)
