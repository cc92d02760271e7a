evecs_layer(evecs_core)
# stb_ds hashes by shifting into the sign bit.
if(EVECS_SANITIZE)
  set_source_files_properties(containers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift-base)
endif()
