# Each shared library exports the names of its list, to which names are only ever added. The lists
# are those of Linux.
if(APPLE)
  return()
endif()
foreach(library ingot ingot_blas ingot_metal_compute)
  add_test(NAME symbols_${library} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND tests/symbols/check.sh $<TARGET_FILE:${library}> tests/symbols/${library}.txt)
endforeach()
