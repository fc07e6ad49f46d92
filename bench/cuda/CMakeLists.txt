if(NOT INGOT_HAS_CUDA)
  return()
endif()

set(libraries "")
foreach(name cusolver cublas cublasLt cudart)
  find_library(INGOT_BENCH_${name} ${name} HINTS ${INGOT_CUDA_ROOT}/lib64 ${INGOT_CUDA_ROOT}/lib)
  if(NOT INGOT_BENCH_${name})
    message(STATUS "Building without bench_cuda, which needs the toolkit's lib${name}")
    return()
  endif()
  list(APPEND libraries ${INGOT_BENCH_${name}})
endforeach()

add_custom_command(
  OUTPUT data.o
  COMMAND ${INGOT_NVCC} -c -std=c++17 -O2 -arch=sm_80 -gencode=arch=compute_90,code=sm_90
          -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics -I${PROJECT_SOURCE_DIR}/include
          -o data.o ${CMAKE_CURRENT_SOURCE_DIR}/data.cu
  DEPENDS data.cu data.h
  COMMENT "Building the benchmark's CUDA kernels")

ingot_add_benchmark(cuda)
target_sources(bench_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/data.o)
target_include_directories(bench_cuda SYSTEM PRIVATE ${INGOT_CUDA_INCLUDE_DIR})
target_link_libraries(bench_cuda PRIVATE ${libraries})
