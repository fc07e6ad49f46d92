cmake_minimum_required(VERSION 3.22)
file(STRINGS include/ingot/types.h version_line REGEX "define INGOT_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(ingot VERSION ${version} LANGUAGES C)

option(INGOT_CUDA "Build the NVIDIA back end if nvcc is found" ON)
option(INGOT_WERROR "Treat warnings as errors" OFF)
option(INGOT_DEVELOP "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(INGOT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Programs find the library beside them, so a build folder can be moved to another machine.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Link-time optimisation would part the embedded files from their labels, and leave the static
# library's inner names showing. A parent project or a distribution's flags may have asked for it.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${INGOT_WERROR}>:-Werror>)
if(INGOT_SANITIZE)
  add_compile_options(-fsanitize=${INGOT_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${INGOT_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
include(cmake/Archive.cmake)
include(cmake/Embed.cmake)

if(APPLE)
  set(INGOT_PLATFORM macos)
  set(INGOT_EMBED_SECTION ".section __TEXT,__const")
else()
  set(INGOT_PLATFORM linux)
endif()

# A room's sources are the .c files in its folder and below.
function(ingot_room_sources target)
  foreach(room IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${room}/*.c)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()

add_library(ingot_objects OBJECT)
ingot_room_sources(ingot_objects base/${INGOT_PLATFORM} hostmath compiler check backends/cpu
                   backends/metal runtime linalg)
if(NOT APPLE)
  ingot_room_sources(ingot_objects backends/mirror)
endif()
file(GLOB loose_sources CONFIGURE_DEPENDS src/base/*.c src/backends/*.c)
target_sources(ingot_objects PRIVATE ${loose_sources})
# These are vectorised and unrolled by hand. More of either only makes them larger.
file(GLOB hostmath_kernels CONFIGURE_DEPENDS src/hostmath/kernels/*.c)
if(INGOT_SANITIZE)
  set_source_files_properties(${hostmath_kernels} PROPERTIES COMPILE_OPTIONS "-O1;-DINGOT_SANITIZED")
else()
  set_source_files_properties(${hostmath_kernels} PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
endif()
target_include_directories(ingot_objects PRIVATE include src . ${XXHASH_INCLUDE_DIR})

file(GLOB_RECURSE stdlib_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/stdlib stdlib/*)
ingot_embed_table(ingot_objects embedded_stdlib ${PROJECT_SOURCE_DIR}/stdlib ${stdlib_files})
ingot_embed_file(ingot_objects embedded_kernel_abi ${PROJECT_SOURCE_DIR}/src/compiler/kernel_abi.h)
ingot_embed_table(ingot_objects embedded_metal_kernels ${PROJECT_SOURCE_DIR}/src/backends/metal
                  parameters.h kernels.metal)
include(src/compiler/fingerprint.cmake)

include(cmake/Cuda.cmake)

add_library(ingot SHARED $<TARGET_OBJECTS:ingot_objects>)
add_library(ingot_static STATIC $<TARGET_OBJECTS:ingot_objects>)
set_target_properties(ingot PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(ingot_static PROPERTIES OUTPUT_NAME ingot)
foreach(library ingot ingot_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()

include(src/visibility/Visibility.cmake)

add_subdirectory(src/cli)

file(GLOB compat_lists CONFIGURE_DEPENDS compat/*/CMakeLists.txt)
foreach(compat_list IN LISTS compat_lists)
  cmake_path(GET compat_list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)

if(INGOT_DEVELOP)
  enable_testing()
  add_subdirectory(examples)
  # Their peers and their ways of measuring are Linux's.
  if(NOT APPLE)
    add_subdirectory(bench)
  endif()
  add_subdirectory(tests)
endif()
