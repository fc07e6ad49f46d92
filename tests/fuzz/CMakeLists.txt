# The fuzzers, a project of their own: they need clang, and only the sources of their parsers.
# scripts/fuzz builds and runs them.
cmake_minimum_required(VERSION 3.22)
project(ingot_fuzzers LANGUAGES C)

get_filename_component(tree ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
find_package(ZLIB REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_GNU_SOURCE)
include_directories(${tree}/include ${tree}/src ${tree}/examples)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -ffunction-sections -Wall -Wextra -Werror ${sanitizers})
add_link_options(${sanitizers} -fsanitize=fuzzer LINKER:--gc-sections)

# A library of the files that match the patterns, which are relative to src/.
function(add_part name)
  list(TRANSFORM ARGN PREPEND ${tree}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
endfunction()

# Paths through these say nothing about a parser, so they do not guide the search.
add_part(base base/file.c base/folder.c base/host_memory.c base/linux/platform.c
              base/processor_features.c base/status.c base/text.c base/types.c
              compiler/store/digest.c)
target_sources(base PRIVATE exact_arena.c small_machine.c)
target_link_libraries(base PUBLIC m)
add_library(harness OBJECT harness.c)
target_link_libraries(harness PUBLIC base)

add_compile_options(-fsanitize=fuzzer-no-link)

add_part(io io/*.c)
target_sources(io PRIVATE arrays.c)
target_link_libraries(io PUBLIC base ZLIB::ZLIB)

add_part(compiler compiler/syntax/*.c compiler/generate/*.c compiler/flatten.c compiler/origin.c
                  compiler/load.c compiler/program.c compiler/store/catalog.c
                  compiler/store/record.c compiler/store/sources.c)
target_link_libraries(compiler PUBLIC base)

add_library(mesh STATIC ${tree}/examples/rasteriser/mesh.c ${tree}/examples/rasteriser/obj.c)

function(add_fuzzer name library)
  add_executable(${name} fuzz_${name}.c)
  target_link_libraries(${name} PRIVATE harness ${library})
endfunction()

add_fuzzer(archive compiler)
add_fuzzer(csv io)
add_fuzzer(matrix_market io)
add_fuzzer(msl compiler)
add_fuzzer(npy io)
add_fuzzer(obj mesh)
