# The visibility buffer's objects. Its kernels are compiled by the rest of the library, which must
# therefore be built first; a cross build cannot run that, and embeds the source.
set(visibility_folder ${CMAKE_CURRENT_LIST_DIR})
set(visibility_kernels ${visibility_folder}/kernels.metal)
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(ingot_precompile ${visibility_folder}/tool/precompile.c
                                  $<TARGET_OBJECTS:ingot_objects>)
  target_include_directories(ingot_precompile PRIVATE include src)
  target_link_libraries(ingot_precompile PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
  set(visibility_kernels ${PROJECT_BINARY_DIR}/visibility.ingot)
  add_custom_command(
    OUTPUT ${visibility_kernels}
    COMMAND ${CMAKE_COMMAND} -E env INGOT_CACHE_DIR=${PROJECT_BINARY_DIR}/build-cache
            $<TARGET_FILE:ingot_precompile> kernels.metal ${visibility_kernels}
    WORKING_DIRECTORY ${visibility_folder}
    DEPENDS ingot_precompile ${visibility_folder}/kernels.metal
    COMMENT "Compiling the visibility buffer's kernels")
endif()

file(GLOB visibility_sources CONFIGURE_DEPENDS ${visibility_folder}/*.c)
add_library(ingot_visibility_objects OBJECT ${visibility_sources})
target_include_directories(ingot_visibility_objects PRIVATE include src)
ingot_embed_file(ingot_visibility_objects embedded_visibility_kernels ${visibility_kernels})
foreach(library ingot ingot_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:ingot_visibility_objects>)
endforeach()
