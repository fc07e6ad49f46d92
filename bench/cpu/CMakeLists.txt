ingot_add_benchmark(cpu)
target_link_libraries(bench_cpu PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(bench_cpu ingot_blas)
