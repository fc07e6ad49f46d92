find_package(MPI QUIET COMPONENTS C)
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack-mpich scalapack)
if(NOT MPI_FOUND OR NOT SCALAPACK_LIBRARY)
  add_test(NAME example_mpi COMMAND sh -c "echo 'skipped: no MPI, or no ScaLAPACK'; exit 77")
  set_tests_properties(example_mpi PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# The program itself calls no BLAS, so the linker must be told to keep libingot_blas. Coming first,
# it answers ScaLAPACK's calls.
add_executable(mpi_solve solve.c)
target_compile_definitions(mpi_solve PRIVATE KERNEL_PATH="${CMAKE_CURRENT_SOURCE_DIR}/fill.metal")
target_link_options(mpi_solve PRIVATE LINKER:--no-as-needed)
target_link_libraries(mpi_solve PRIVATE ingot_blas ingot ${SCALAPACK_LIBRARY} MPI::MPI_C m)
set_target_properties(mpi_solve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# The report of calls proves whose BLAS it was. Open MPI leaks, and by default refuses root
# and more ranks than cores.
add_test(NAME example_mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
                                  $<TARGET_FILE:mpi_solve> 2000)
set(environment INGOT_BLAS_REPORT=1 INGOT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
                ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
set_tests_properties(example_mpi PROPERTIES
                     ENVIRONMENT "${environment}" TIMEOUT 300
                     PASS_REGULAR_EXPRESSION ", right.*ingot_blas: sgemm_;ingot_blas: sgemm_.*, right"
                     FAIL_REGULAR_EXPRESSION "WRONG;non-zero;exited on signal;Sanitizer")
