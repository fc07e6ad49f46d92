# It holds its own copy of the library, so one file is all there is to preload. On Linux it is never
# unloaded, since its threads outlive any call.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ingot_blas SHARED ${sources})
target_include_directories(ingot_blas PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ingot_blas PRIVATE ingot_static)
if(APPLE)
  # The handlers of errors are the program's, if it has any. Mach-O binds each other name to one
  # library, so the copy's names need no hiding.
  target_link_options(ingot_blas PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  target_link_options(ingot_blas PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                         LINKER:-z,nodelete)
endif()
set_target_properties(ingot_blas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
