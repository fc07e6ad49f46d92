# Each test_*.c is a program, built with the other .c files of its folder. Tests run in the root of
# the source tree.
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Building without the tests, which need cmocka")
  return()
endif()

set(INGOT_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "The tests' cache of kernels")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} Threads::Threads m)

function(ingot_add_test name program)
  add_test(NAME ${name} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment INGOT_CACHE_DIR=${INGOT_TEST_CACHE}
                  INGOT_TEST_SOURCES=${PROJECT_BINARY_DIR}/test-sources
                  INGOT_COMMAND=${PROJECT_BINARY_DIR}/ingot ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                                          ENVIRONMENT "${environment}")
endfunction()

# Builds a folder's programs against `libraries`, and lists them in `programs`.
function(ingot_test_programs folder libraries programs)
  cmake_path(GET folder FILENAME prefix)
  file(GLOB mains CONFIGURE_DEPENDS ${folder}/test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  if(helpers)
    add_library(${prefix}_helpers STATIC ${helpers})
    target_link_libraries(${prefix}_helpers PUBLIC test_support ${libraries})
    set(libraries ${prefix}_helpers)
  endif()
  set(names "")
  foreach(main IN LISTS mains)
    string(REGEX REPLACE ".*/test_(.*)\\.c$" "${prefix}_\\1" name ${main})
    add_executable(${name} ${main})
    target_link_libraries(${name} PRIVATE test_support ${libraries})
    list(APPEND names ${name})
  endforeach()
  set(${programs} ${names} PARENT_SCOPE)
endfunction()

include(metal/StandIn.cmake)

# The conformance suite uses the public API alone, and runs on every device. A sanitizer has time
# for only a part of it on Metal.
set(sanitized_on_metal "^(launch_(events|sequences)|linalg_(cholesky|solves)|runtime_(memory|transfers))$")
file(GLOB conformance_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true conformance/*)
foreach(folder IN LISTS conformance_folders)
  ingot_test_programs(${folder} ingot programs)
  foreach(program IN LISTS programs)
    foreach(device cpu cuda)
      ingot_add_test(${program}.${device} ${program} INGOT_DEVICE=${device})
    endforeach()
    if(NOT INGOT_SANITIZE OR program MATCHES ${sanitized_on_metal})
      ingot_add_metal_test(${program}.metal ${program})
    endif()
  endforeach()
endforeach()

# Unit tests look inside one room, and need no device.
add_library(ingot_internals INTERFACE)
target_include_directories(ingot_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ingot_internals INTERFACE ingot_static)
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
if(APPLE)
  list(FILTER unit_folders EXCLUDE REGEX "/(faults|mirror)$")
endif()
foreach(folder IN LISTS unit_folders)
  ingot_test_programs(${folder} ingot_internals programs)
  foreach(program IN LISTS programs)
    ingot_add_test(${program} ${program})
  endforeach()
endforeach()
target_link_libraries(io_helpers PUBLIC ingot_io)

# For scripts/check-ptx.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/test-sources)
add_executable(write_ptx tools/write_ptx.c)
target_link_libraries(write_ptx PRIVATE ingot_internals)

# Further ways to run those programs, and tests of other kinds.
file(GLOB additions CONFIGURE_DEPENDS *.cmake)
foreach(addition IN LISTS additions)
  include(${addition})
endforeach()
