add_library(ingot_metal_compute SHARED metal_compute.c
            ${PROJECT_SOURCE_DIR}/src/base/${INGOT_PLATFORM}/executable.c)
target_include_directories(ingot_metal_compute PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ingot_metal_compute PRIVATE ingot)
set_target_properties(ingot_metal_compute PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
