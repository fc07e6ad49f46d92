# libingot_blas, through the standard's own interfaces.
add_executable(blas_interfaces blas/test_interfaces.c)
target_link_libraries(blas_interfaces PRIVATE test_support ingot_blas ingot)
ingot_add_test(blas_interfaces.cpu blas_interfaces INGOT_DEVICE=cpu)

# Without a GPU this is the test of falling back to the CPU, at a size too slow for a sanitizer.
if(NOT INGOT_SANITIZE)
  ingot_add_test(blas_interfaces.offload blas_interfaces INGOT_DEVICE=cuda)
endif()

add_executable(blas_reference blas/test_reference.c)
target_link_libraries(blas_reference PRIVATE test_support ingot ${CMAKE_DL_LIBS})
target_compile_definitions(blas_reference PRIVATE INGOT_BLAS_PATH="$<TARGET_FILE:ingot_blas>"
                           SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(blas_reference ingot_blas)
ingot_add_test(blas_reference blas_reference INGOT_DEVICE=cpu)

# A sanitizer's runtime must be loaded ahead of the library that uses it.
set(preload $<TARGET_FILE:ingot_blas>)
if(INGOT_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(preload ${sanitizer}:${preload})
endif()
foreach(type s d)
  ingot_add_test(blas_netlib.${type} "${CMAKE_CURRENT_LIST_DIR}/blas/netlib.sh;${preload};${type}")
endforeach()
