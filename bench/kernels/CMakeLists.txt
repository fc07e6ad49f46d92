# One program for each peer that is installed.
add_library(bench_kernels_common OBJECT cases.c metal_side.c main.c)
target_include_directories(bench_kernels_common PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_kernels_common PUBLIC bench_common ingot)
ingot_embed_file(bench_kernels_common metal_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels.metal)

function(ingot_add_kernel_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE bench_kernels_common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(benchmarks ${name})
endfunction()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  ingot_add_kernel_benchmark(bench_kernels_cpu opencl_side.c)
  ingot_embed_file(bench_kernels_cpu opencl_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
  target_link_libraries(bench_kernels_cpu PRIVATE OpenCL::OpenCL)
else()
  message(STATUS "Building without bench_kernels_cpu, which needs OpenCL's headers and loader")
endif()

if(INGOT_HAS_CUDA)
  find_library(INGOT_BENCH_cudart cudart HINTS ${INGOT_CUDA_ROOT}/lib64 ${INGOT_CUDA_ROOT}/lib)
endif()
if(INGOT_HAS_CUDA AND INGOT_BENCH_cudart)
  add_custom_command(
    OUTPUT kernels.o
    COMMAND ${INGOT_NVCC} -c -std=c++17 -O3 --use_fast_math -arch=sm_80
            -gencode=arch=compute_90,code=sm_90 -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics
            -o kernels.o ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu
    DEPENDS kernels.cu
    COMMENT "Building the CUDA peers of the Metal kernels")
  ingot_add_kernel_benchmark(bench_kernels_cuda cuda_side.c ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
  target_include_directories(bench_kernels_cuda SYSTEM PRIVATE ${INGOT_CUDA_INCLUDE_DIR})
  target_link_libraries(bench_kernels_cuda PRIVATE ${INGOT_BENCH_cudart})
endif()
