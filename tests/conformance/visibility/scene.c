#include "scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0x5A };

typedef struct winner {
    int32_t number;  /* of the fragment, from 1; 0 for none */
    bool is_matched; /* the resolved payload is one that the strategy may give */
} winner;

scene scene_create(ingot_visibility_strategy strategy, int32_t width, int32_t height,
                   int64_t most_fragments, bool count_contention) {
    /* Each array ends with a sentinel. */
    int64_t bytes = (((int64_t)width * height) + 1) * (int64_t)sizeof(float);
    scene made = {.width = width,
                  .height = height,
                  .fragments = shared_alloc(most_fragments * (int64_t)sizeof(ingot_fragment)),
                  .depths = shared_alloc(bytes),
                  .payloads = shared_alloc(bytes)};
    ingot_visibility_options options = {sizeof options, width, height, strategy, count_contention};
    assert_ok(ingot_visibility_create(test_device, &options, &made.buffer));
    return made;
}

void scene_destroy(scene *self) {
    ingot_visibility_destroy(self->buffer);
    assert_ok(ingot_free(test_device, self->fragments));
    assert_ok(ingot_free(test_device, self->depths));
    assert_ok(ingot_free(test_device, self->payloads));
}

int64_t scene_count(const scene *self, ingot_visibility_counter counter) {
    int64_t count = -1;
    assert_ok(ingot_visibility_count(self->buffer, counter, &count));
    return count;
}

uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* By comparing floats, which is not how the kernels do it. */
static bool beats(ingot_fragment a, ingot_fragment b) {
    if (a.depth != b.depth) {
        return a.depth > b.depth;
    }
    return !signbit(a.depth) != !signbit(b.depth) ? !signbit(a.depth) : a.payload > b.payload;
}

/* -1 for a fragment that is dropped. */
static int64_t pixel_of(const scene *self, ingot_fragment one) {
    bool inside = one.x >= 0 && one.x < self->width && one.y >= 0 && one.y < self->height;
    return inside && !isnan(one.depth) ? ((int64_t)one.y * self->width) + one.x : -1;
}

static void find_winners(const scene *self, int64_t count, winner *winners) {
    const bool any_tie = ingot_visibility_get_strategy(self->buffer) == INGOT_VISIBILITY_ONE_PASS;
    int64_t dropped[2] = {0};
    for (int64_t i = 0; i < count; i++) {
        ingot_fragment one = self->fragments[i];
        int64_t pixel = pixel_of(self, one);
        if (pixel < 0) {
            dropped[isnan(one.depth) ? INGOT_DROPPED_NAN : INGOT_DROPPED_OUTSIDE]++;
            continue;
        }
        winner *best = &winners[pixel];
        const ingot_fragment *held = best->number ? &self->fragments[best->number - 1] : NULL;
        bool matches = one.payload == self->payloads[pixel];
        if (any_tie && held && bits_of(one.depth) == bits_of(held->depth)) {
            best->is_matched |= matches;
        } else if (!held || beats(one, *held)) {
            *best = (winner){(int32_t)i + 1, matches};
        }
    }
    assert_int_equal(scene_count(self, INGOT_DROPPED_NAN), dropped[INGOT_DROPPED_NAN]);
    assert_int_equal(scene_count(self, INGOT_DROPPED_OUTSIDE), dropped[INGOT_DROPPED_OUTSIDE]);
}

void scene_check(const scene *self, int64_t count) {
    const int64_t pixels = (int64_t)self->width * self->height;
    assert_ok(ingot_fill(test_queue, self->depths, POISON, (pixels + 1) * (int64_t)sizeof(float)));
    assert_ok(
        ingot_fill(test_queue, self->payloads, POISON, (pixels + 1) * (int64_t)sizeof(float)));
    assert_ok(ingot_visibility_resolve(test_queue, self->buffer, self->depths, self->payloads));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(bits_of(self->depths[pixels]), 0x01010101U * POISON);
    assert_int_equal(self->payloads[pixels], 0x01010101U * POISON);

    winner *winners = calloc((size_t)pixels, sizeof *winners);
    if (!winners) {
        abort();
    }
    find_winners(self, count, winners);
    int64_t wrong = 0;
    for (int64_t i = 0; i < pixels; i++) {
        bool right = isnan(self->depths[i]) && self->payloads[i] == 0;
        if (winners[i].number) {
            float depth = self->fragments[winners[i].number - 1].depth;
            right = winners[i].is_matched && bits_of(self->depths[i]) == bits_of(depth);
        }
        if (!right && wrong++ == 0) {
            print_error("pixel %lld of %d x %d has %a and %#x, against fragment %d of %lld\n",
                        (long long)i, self->width, self->height, self->depths[i], self->payloads[i],
                        winners[i].number, (long long)count);
        }
    }
    free(winners);
    assert_int_equal(wrong, 0);
}
