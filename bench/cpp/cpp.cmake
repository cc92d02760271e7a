# Where so short a loop happens to lie would otherwise decide the comparison.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/cpp.cpp PROPERTIES
  COMPILE_OPTIONS "-falign-functions=64;-falign-loops=64")
