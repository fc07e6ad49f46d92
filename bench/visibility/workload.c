#include "workload.h"

#include <string.h>

void *workload_allocate(const workload *self, int64_t bytes, ingot_storage storage) {
    void *pointer = NULL;
    bench_require(ingot_alloc(self->device, bytes, storage, &pointer));
    return pointer;
}

void workload_free(const workload *self, void *pointer) {
    bench_require(ingot_free(self->device, pointer));
}

static ingot_fragment draw(const workload *self, uint64_t *seed) {
    uint64_t where = bench_random(seed);
    uint64_t what = bench_random(seed);
    return (ingot_fragment){(int32_t)((where >> 32) * (uint64_t)self->width >> 32),
                            (int32_t)((where & UINT32_MAX) * (uint64_t)self->height >> 32),
                            (float)(what >> 40) * 0x1p-24F, (uint32_t)what};
}

void workload_fill(workload *self, int width, int height) {
    const int64_t bytes = self->count * (int64_t)sizeof(ingot_fragment);
    self->width = width;
    self->height = height;
    self->fragments = workload_allocate(self, bytes, INGOT_PRIVATE);
    self->peer_fragments = workload_allocate(self, bytes, INGOT_SHARED);
    self->expected =
        workload_allocate(self, workload_pixels(self) * (int64_t)sizeof(uint64_t), INGOT_SHARED);
    ingot_fragment *staged = (void *)self->peer_fragments;
    uint64_t seed = (uint64_t)width;
    for (int64_t i = 0; i < self->count; i++) {
        staged[i] = draw(self, &seed);
    }
    bench_require(ingot_copy(self->queue, self->fragments, staged, bytes));
    bench_require(ingot_wait(self->queue));

    for (int64_t i = 0; i < self->count; i++) {
        uint32_t words[4];
        memcpy(words, &staged[i], sizeof words);
        peer_fragment one = {words[0], words[1], (uint64_t)words[2] << 32 | words[3]};
        memcpy(&staged[i], &one, sizeof one);
        uint64_t *held = &self->expected[((int64_t)one.y * width) + one.x];
        *held = one.key > *held ? one.key : *held;
    }
}

void workload_empty(workload *self) {
    workload_free(self, self->fragments);
    workload_free(self, self->peer_fragments);
    workload_free(self, self->expected);
    self->fragments = NULL;
}

double workload_time(const workload *self) {
    double seconds = 0;
    bench_require(ingot_timer_stop(self->queue, self->timer));
    bench_require(ingot_wait(self->queue));
    bench_require(ingot_timer_read(self->timer, &seconds));
    return seconds;
}

double workload_wrong_pixels(const workload *self, const uint64_t *keys, uint64_t mask) {
    int64_t wrong = 0;
    for (int64_t i = 0; i < workload_pixels(self); i++) {
        wrong += ((keys[i] ^ self->expected[i]) & mask) != 0;
    }
    return (double)wrong;
}
