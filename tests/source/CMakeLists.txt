# Checks on the source tree itself.
find_package(Python3 REQUIRED)
foreach(check allocations includes doc_blocks doc_links)
  evecs_script_test(source_${check}
    Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${check}.py ${evecs_SOURCE_DIR})
endforeach()
evecs_script_test(source_portability Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/portability.py
  ${evecs_SOURCE_DIR} ${CMAKE_BINARY_DIR} ${CMAKE_C_COMPILER} ${EVECS_STB_DIR})
