#include "harness.h"

int main(void) {
    start();
    int32_t *out = shared(32 * sizeof *out);
    float *counting = shared(64 * sizeof *counting);
    ingot_dispatch(queue, kernel_of("lanes.metal", "scan"), ingot_groups(1, 1, 1),
                   INGOT_ARGS(ingot_buffer(out)));
    EXPECT(out[0] == 10 && out[1] == 21);

    for (int i = 0; i < 64; i++) {
        counting[i] = (float)i;
    }
    ingot_dispatch(queue, kernel_of("lanes.metal", "places"), ingot_groups(1, 1, 1),
                   INGOT_ARGS(ingot_buffer(out), ingot_buffer(counting)));
    for (int lane = 0; lane < 32; lane++) {
        EXPECT(out[lane] == 1);
    }
}
