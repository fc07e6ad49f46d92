#include "launch.h"

ingot_kernel *launch_kernel(const char *name) {
    return kernel_from_file("tests/conformance/launch/kernels.metal", name);
}

void record_step(ingot_queue *queue, uint32_t *x, int64_t count, uint32_t factor, uint32_t term) {
    assert_ok(ingot_dispatch(queue, launch_kernel("scale_and_add"), ingot_threads(count, 1, 1),
                             INGOT_ARGS(ingot_buffer(x), INGOT_VALUE(factor), INGOT_VALUE(term))));
}
