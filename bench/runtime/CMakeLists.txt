if(NOT INGOT_HAS_CUDA)
  return()
endif()
ingot_add_benchmark(runtime)
target_include_directories(bench_runtime SYSTEM PRIVATE ${INGOT_CUDA_INCLUDE_DIR})
target_link_libraries(bench_runtime PRIVATE ${CMAKE_DL_LIBS})
ingot_add_archive(bench_runtime ${PROJECT_BINARY_DIR}/bench_runtime.ingot
                  ${CMAKE_CURRENT_SOURCE_DIR}/kernels.metal)
