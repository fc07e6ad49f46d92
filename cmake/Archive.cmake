# Makes `target` depend on an archive of the Metal sources that follow. It needs clang at build time.
# A cross build cannot run the command, and goes without.
function(ingot_add_archive target archive)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  add_custom_command(OUTPUT ${archive}
                     COMMAND ingot_command compile ${ARGN} -o ${archive}
                     DEPENDS ingot_command ${ARGN}
                     COMMENT "Compiling the Metal kernels of ${target}")
  add_custom_target(${target}_archive DEPENDS ${archive})
  add_dependencies(${target} ${target}_archive)
endfunction()
