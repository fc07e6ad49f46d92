ingot_add_benchmark(visibility)
find_library(INGOT_BENCH_cudart cudart HINTS ${INGOT_CUDA_ROOT}/lib64 ${INGOT_CUDA_ROOT}/lib)
if(NOT INGOT_HAS_CUDA OR NOT INGOT_BENCH_cudart)
  return()
endif()

ingot_add_cuda_source(bench_visibility cuda_loop -O3)
target_compile_definitions(bench_visibility PRIVATE HAS_CUDA_LOOP)
target_link_libraries(bench_visibility PRIVATE ${INGOT_BENCH_cudart})
