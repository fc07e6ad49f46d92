# A script that runs calls.py on the build's own package.
if(TARGET ingot_python)
  get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_EXECUTABLE)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bench_python
       CONTENT "#!/bin/sh
PYTHONPATH='${PROJECT_BINARY_DIR}/python' exec '${python}' '${CMAKE_CURRENT_SOURCE_DIR}/calls.py' \"$@\"
"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                        WORLD_EXECUTE)
  add_dependencies(benchmarks ingot_python)
endif()
