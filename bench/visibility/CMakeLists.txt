ingot_add_benchmark(visibility)
find_library(INGOT_BENCH_cudart cudart HINTS ${INGOT_CUDA_ROOT}/lib64 ${INGOT_CUDA_ROOT}/lib)
if(NOT INGOT_HAS_CUDA OR NOT INGOT_BENCH_cudart)
  return()
endif()

add_custom_command(
  OUTPUT cuda_loop.o
  COMMAND ${INGOT_NVCC} -c -std=c++17 -O3 -arch=sm_80 -gencode=arch=compute_90,code=sm_90
          -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics -o cuda_loop.o
          ${CMAKE_CURRENT_SOURCE_DIR}/cuda_loop.cu
  DEPENDS cuda_loop.cu cuda_loop.h
  COMMENT "Building the visibility benchmark's CUDA peer")
target_sources(bench_visibility PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cuda_loop.o)
target_compile_definitions(bench_visibility PRIVATE HAS_CUDA_LOOP)
target_link_libraries(bench_visibility PRIVATE ${INGOT_BENCH_cudart})
