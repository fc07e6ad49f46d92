#include "harness.h"

static void fragments_and_points(void) {
    enum { count = 1, PIXELS = 1920 * 1080 };
    ingot_visibility *buffer = NULL;
    ingot_fragment *fragments = shared(sizeof *fragments);
    float *depths = shared(PIXELS * sizeof *depths);
    uint32_t *payloads = shared(PIXELS * sizeof *payloads);
    *fragments = (ingot_fragment){.x = 5, .y = 1, .depth = 0.5f, .payload = 7};
    /* SAMPLE: ingot_visibility_create */
    EXPECT(depths[1925] == 0.5f && payloads[1925] == 7);

    ingot_kernel *splat = kernel_of("kernels.metal", "splat");
    float *points = shared(4 * sizeof *points);
    points[0] = points[2] = 3;
    /* SAMPLE: ingot_visibility_dispatch */
    ingot_visibility_resolve(queue, buffer, depths, NULL);
    EXPECT(depths[3] == 3);
}

static void sums_of_64_bits(void) {
    uint64_t *sums = shared(16 * sizeof *sums);
    uint64_t *amounts = shared(32 * sizeof *amounts);
    amounts[1] = amounts[17] = UINT32_MAX;
    ingot_dispatch(
        queue, kernel_of("kernels.metal", "tally"), ingot_threads(32, 1, 1),
        INGOT_ARGS(ingot_buffer(sums), ingot_buffer(shared(256 << 10)), ingot_buffer(amounts)));
    EXPECT(sums[1] == 2 * (uint64_t)UINT32_MAX);
}

int main(void) {
    start();
    fragments_and_points();
    sums_of_64_bits();
}
