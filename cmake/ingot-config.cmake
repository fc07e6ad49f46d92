# find_package(ingot) gives the targets ingot::ingot, ingot::static, ingot::command, ingot::blas and
# ingot::metal_compute, and the function ingot_add_kernels().
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/ingot-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/IngotKernels.cmake)
