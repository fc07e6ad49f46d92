# ingot_add_kernels(TARGET NAME SOURCES file... [INCLUDE_DIRECTORIES folder...] [DEFINES name[=value]...]
#                   [TARGETS cpu|cuda...] [KERNELS name...] [PRECISE_MATH])
#
# Compiles Metal sources into an archive inside TARGET, again whenever they or a file that they
# include change. The build needs clang; the program does not. TARGET's sources include "NAME.h":
#
#     ingot_status NAME_open(ingot_device *device, ingot_library **library);
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

function(ingot_add_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 given PRECISE_MATH ""
                        "SOURCES;INCLUDE_DIRECTORIES;DEFINES;TARGETS;KERNELS")
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR NOT given_SOURCES OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_kernels takes a target, a name that C allows, and then SOURCES")
  endif()

  set(sources "")
  foreach(source IN LISTS given_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  set(options "")
  foreach(folder IN LISTS given_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND options -I "${folder}")
  endforeach()
  foreach(define IN LISTS given_DEFINES)
    list(APPEND options -D "${define}")
  endforeach()
  foreach(kernel IN LISTS given_KERNELS)
    list(APPEND options --kernel "${kernel}")
  endforeach()
  if(given_TARGETS)
    list(JOIN given_TARGETS "," targets)
    list(APPEND options --target ${targets})
  endif()
  if(given_PRECISE_MATH)
    list(APPEND options --precise-math)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  set(archive "${folder}/${name}.ingot")
  add_custom_command(OUTPUT "${archive}"
                     COMMAND ingot::command compile ${sources} ${options} -o "${archive}"
                             --depfile "${archive}.d"
                     DEPENDS ingot::command ${sources} DEPFILE "${archive}.d"
                     COMMENT "Compiling the Metal kernels ${name}" VERBATIM)

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(C IN_LIST languages AND CMAKE_C_COMPILER_LOADED)
    set(wrapper "${folder}/${name}.c")
  else()
    set(wrapper "${folder}/${name}.cpp")
  endif()
  file(CONFIGURE OUTPUT "${folder}/${name}.h" @ONLY CONTENT [=[
/* Made by ingot_add_kernels(). */
#pragma once

#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C"
#endif
ingot_status @name@_open(ingot_device *device, ingot_library **library);
]=])
  # The assembler includes the bytes, which is far quicker than compiling them as an array.
  file(CONFIGURE OUTPUT "${wrapper}" @ONLY CONTENT [=[
#include "@name@.h"

#ifdef __APPLE__
#define SECTION "__TEXT,__const"
#else
#define SECTION ".rodata"
#endif

__asm__(".pushsection " SECTION "\n"
        "@name@_kernels_begin:\n.incbin \"@archive@\"\n@name@_kernels_end:\n.popsection");
extern const char begin[] __asm__("@name@_kernels_begin") __attribute__((visibility("hidden")));
extern const char end[] __asm__("@name@_kernels_end") __attribute__((visibility("hidden")));

ingot_status @name@_open(ingot_device *device, ingot_library **library) {
    int64_t bytes = (int64_t)((uintptr_t)end - (uintptr_t)begin);
    return ingot_library_open_memory(device, "@name@.ingot", begin, bytes, NULL, library);
}
]=])

  # A target of its own builds the archive, so TARGET may come from another folder.
  add_custom_target(${target}_${name}_kernels DEPENDS "${archive}")
  add_dependencies(${target} ${target}_${name}_kernels)
  target_sources(${target} PRIVATE "${wrapper}")
  target_include_directories(${target} PRIVATE "${folder}")
  set_source_files_properties("${wrapper}" TARGET_DIRECTORY ${target} PROPERTIES
                              OBJECT_DEPENDS "${archive}" COMPILE_OPTIONS -fno-lto
                              SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
