/* A visibility buffer beside the serial maximum that it must equal. */
#ifndef INGOT_TESTS_CONFORMANCE_VISIBILITY_SCENE_H
#define INGOT_TESTS_CONFORMANCE_VISIBILITY_SCENE_H

#include "support/device.h"

/* A test for each strategy, which it finds with strategy_of(). */
#define WITH_STRATEGY(test, name)                                         \
    {                                                                     \
        #test "/" #name, test, NULL, NULL, &(ingot_visibility_strategy) { \
            INGOT_VISIBILITY_##name                                       \
        }                                                                 \
    }
#define WITH_EACH_STRATEGY(test)                                                              \
    WITH_STRATEGY(test, NATIVE), WITH_STRATEGY(test, LOCKS), WITH_STRATEGY(test, TWO_PASSES), \
        WITH_STRATEGY(test, ONE_PASS)

static inline ingot_visibility_strategy strategy_of(void **state) {
    return *(const ingot_visibility_strategy *)*state;
}

typedef struct scene {
    ingot_visibility *buffer;
    int32_t width;
    int32_t height;
    ingot_fragment *fragments; /* in shared memory */
    float *depths;
    uint32_t *payloads;
} scene;

scene scene_create(ingot_visibility_strategy strategy, int32_t width, int32_t height,
                   int64_t most_fragments, bool count_contention);
void scene_destroy(scene *self);

/* Resolves, waits, and checks each pixel and the dropped counts against the first `count`
 * fragments. One pass is held to its own promise: any payload that came with the greatest depth. */
void scene_check(const scene *self, int64_t count);

int64_t scene_count(const scene *self, ingot_visibility_counter counter);

uint32_t bits_of(float value);

#endif
