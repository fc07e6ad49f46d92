# Correct kernels give the same results in a checked run, and no error. The other programs of the
# suite overrun textures or trust lockstep on purpose.
foreach(program execution_matrices reference_basic_matmul visibility_exactness)
  ingot_add_test(${program}.checked ${program} INGOT_DEVICE=cpu INGOT_CHECK=1)
endforeach()
