ingot_add_kernels(embedded arithmetic SOURCES arithmetic.metal INCLUDE_DIRECTORIES "more headers"
                  DEFINES FACTOR=3 TARGETS cpu KERNELS affine PRECISE_MATH)
