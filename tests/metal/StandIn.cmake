# Metal's tests. On a Mac they run on the GPU, and elsewhere on the stand-in of stand_in/.
# ingot_add_metal_test(NAME PROGRAM [VARIABLE=VALUE]...) adds one.
if(APPLE)
  function(ingot_add_metal_test name program)
    ingot_add_test(${name} ${program} INGOT_DEVICE=metal ${ARGN})
  endfunction()
  return()
endif()

# It holds a copy of the library, which must neither be seen nor share the program's settings.
file(GLOB stand_in_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/stand_in/*.c)
add_library(metal_stand_in MODULE ${stand_in_sources})
target_include_directories(metal_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(metal_stand_in PRIVATE ingot_static)
target_link_options(metal_stand_in PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=getenv)

# Only the command's tests have a clang, with which they make archives: Metal must need none.
function(ingot_add_metal_test name program)
  if(NOT name MATCHES "^(command|metal)_")
    list(APPEND ARGN INGOT_CLANG=/absent)
  endif()
  # Its other tests would take minutes here.
  if(program STREQUAL linalg_huge)
    list(APPEND ARGN INGOT_TEST_FILTER=rows_far_apart*)
  endif()
  ingot_add_test(${name} ${program} INGOT_DEVICE=metal
                 INGOT_METAL_STAND_IN=$<TARGET_FILE:metal_stand_in>
                 METAL_STAND_IN_CLANG=$ENV{INGOT_CLANG} METAL_STAND_IN_CACHE_DIR=${INGOT_TEST_CACHE}
                 INGOT_TEST_SOURCES= ${ARGN})
  # After the same program on the CPU, its kernels are in the cache.
  if(TEST ${program}.cpu)
    set_tests_properties(${name} PROPERTIES DEPENDS ${program}.cpu)
  endif()
endfunction()

ingot_test_programs(${CMAKE_CURRENT_LIST_DIR} ingot_static programs)
foreach(program IN LISTS programs)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  ingot_add_metal_test(${program} ${program})
endforeach()

# An M1 has no 64-bit maximum.
if(NOT INGOT_SANITIZE)
  ingot_add_metal_test(visibility_exactness.metal.m1 visibility_exactness METAL_STAND_IN_FAMILY=7
                       INGOT_TEST_FILTER=*/NATIVE)
endif()
