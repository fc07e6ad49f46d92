# The linear algebra's conformance suite again, on each instruction set but the one that the plain
# run takes.
function(ingot_test_instruction_set set)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/instruction_set.sh)
  ingot_add_test(instruction_set.${set} "${script};${set};${CMAKE_CURRENT_BINARY_DIR};${ARGN}"
                 INGOT_SANITIZE=${INGOT_SANITIZE})
endfunction()

set(small linalg_accuracy linalg_cholesky linalg_products linalg_solves)
set(large linalg_large_cholesky linalg_large_products linalg_limits linalg_product_shapes)
ingot_test_instruction_set(avx2 ${small} ${large})
ingot_test_instruction_set(portable ${small} ${large})

# Emulation is some fifty times slower, so the sweep of the kernels stands in for the large cases.
ingot_test_instruction_set(neon ${small} hostmath_kernels)
