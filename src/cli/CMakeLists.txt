# The file formats stay out of the library, so that it does not need zlib.
find_package(ZLIB REQUIRED)
add_library(ingot_io STATIC)
ingot_room_sources(ingot_io io)
target_include_directories(ingot_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ingot_io PUBLIC ingot_static PRIVATE ZLIB::ZLIB m)

# It holds its own copy of the library, and so is one file that runs from any folder.
add_executable(ingot_command)
ingot_room_sources(ingot_command cli)
target_link_libraries(ingot_command PRIVATE ingot_io m)
set_target_properties(ingot_command PROPERTIES OUTPUT_NAME ingot
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
