# What other projects use: the ingot:: targets and ingot_add_kernels(), which are the same in a
# subproject as from find_package, and the installed files and their packages.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/IngotKernels.cmake)

option(INGOT_INSTALL_RULES "Install Ingot with `cmake --install`" ${PROJECT_IS_TOP_LEVEL})

# An archive of the objects as they are would show a program each name that they share among
# themselves. So they are linked into one, in which only the public names stay global.
set(sealed_folder ${PROJECT_BINARY_DIR}/static)
set(sealed_object ${sealed_folder}/ingot.o)
file(MAKE_DIRECTORY ${sealed_folder})
if(APPLE)
  set(seal -Wl,-force_load,$<TARGET_FILE:ingot_static>)
else()
  set(seal -Wl,--whole-archive $<TARGET_FILE:ingot_static>
           COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${sealed_object})
endif()
set(partial_link ${CMAKE_C_COMPILER} -r -nostdlib)
if(CMAKE_C_COMPILER_TARGET)
  list(APPEND partial_link --target=${CMAKE_C_COMPILER_TARGET})
endif()
add_custom_command(OUTPUT ${sealed_object} COMMAND ${partial_link} -o ${sealed_object} ${seal}
                   DEPENDS ingot_static COMMENT "Hiding the static library's inner names" VERBATIM)
add_library(ingot_sealed STATIC ${sealed_object})
get_target_property(system_libraries ingot_static LINK_LIBRARIES)
target_link_libraries(ingot_sealed PRIVATE ${system_libraries})
target_include_directories(ingot_sealed INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(ingot_sealed PROPERTIES OUTPUT_NAME ingot LINKER_LANGUAGE C
                                              ARCHIVE_OUTPUT_DIRECTORY ${sealed_folder})

set(installed "")
function(ingot_publish target name)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      add_executable(ingot::${name} ALIAS ${target})
    else()
      add_library(ingot::${name} ALIAS ${target})
    endif()
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    set(installed ${installed} ${target} PARENT_SCOPE)
  endif()
endfunction()
ingot_publish(ingot ingot)
ingot_publish(ingot_sealed static)
ingot_publish(ingot_command command)
ingot_publish(ingot_blas blas)
ingot_publish(ingot_metal_compute metal_compute)
set_target_properties(ingot_metal_compute PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/compat>)

# Builds all that gets installed.
add_custom_target(ingot_installed ALL)
add_dependencies(ingot_installed ${installed})

if(INGOT_DEVELOP AND NOT INGOT_SANITIZE)
  add_subdirectory(python)
endif()
if(NOT INGOT_INSTALL_RULES)
  return()
endif()

if(APPLE)
  set_target_properties(ingot_metal_compute PROPERTIES INSTALL_RPATH @loader_path)
else()
  set_target_properties(ingot_metal_compute PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
install(TARGETS ${installed} EXPORT ingot INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ingot TYPE INCLUDE)
install(FILES compat/metal_compute.h TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# What has been released keeps working, so any later release will do.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ingot)
write_basic_package_version_file(ingot-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT ingot NAMESPACE ingot:: FILE ingot-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/ingot-config.cmake cmake/IngotKernels.cmake
              ${PROJECT_BINARY_DIR}/ingot-config-version.cmake DESTINATION ${package_folder})

# Its paths start from its own place, so the prefix may be chosen at install time, or moved.
foreach(part FULL_INCLUDEDIR FULL_LIBDIR FULL_BINDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_${part} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
             OUTPUT_VARIABLE relative_${part})
endforeach()
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE relative_PREFIX)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader_flags)
configure_file(cmake/ingot.pc.in ingot.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ingot.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The man page is made from the command's help, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
  set(man_page ${PROJECT_BINARY_DIR}/ingot.1)
  add_custom_command(OUTPUT ${man_page}
                     COMMAND ${CMAKE_COMMAND} -DINGOT=$<TARGET_FILE:ingot_command>
                             -DOUTPUT=${man_page} -P ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
                     DEPENDS ingot_command ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
                     COMMENT "Writing the man page" VERBATIM)
  target_sources(ingot_installed PRIVATE ${man_page})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
endif()
