# Its own folder, since it looks for default.ingot beside itself.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/metal_compute)
file(MAKE_DIRECTORY ${folder})
add_executable(metal_compute_interface metal_compute/test_metal_compute.c)
target_link_libraries(metal_compute_interface PRIVATE test_support ingot_metal_compute ingot)
set_target_properties(metal_compute_interface PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
ingot_add_archive(metal_compute_interface ${folder}/default.ingot
                  ${CMAKE_CURRENT_SOURCE_DIR}/metal_compute/kernels.metal)
foreach(device cpu cuda)
  ingot_add_test(metal_compute_interface.${device} metal_compute_interface INGOT_DEVICE=${device})
endforeach()
# The interface keeps its device to the end of the process.
ingot_add_metal_test(metal_compute_interface.metal metal_compute_interface METAL_STAND_IN_LEFT_OPEN=1)
