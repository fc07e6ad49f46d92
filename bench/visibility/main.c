/* Each strategy of the visibility buffer beside a plain loop of atomics. */
#include "peer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct contender {
    const workload *work;
    ingot_visibility *buffer;
} contender;

static double sample(void *context) {
    const contender *self = context;
    const workload *work = self->work;
    bench_require(ingot_visibility_clear(work->queue, self->buffer));
    bench_require(ingot_timer_start(work->queue, work->timer));
    bench_require(ingot_visibility_write(work->queue, self->buffer, work->fragments, work->count));
    return workload_time(work);
}

/* Random depths tie now and then, where one pass promises only the depth. */
static double wrong_pixels(const contender *self) {
    const workload *work = self->work;
    const int64_t pixels = workload_pixels(work);
    uint64_t *keys = workload_allocate(work, 2 * pixels * (int64_t)sizeof *keys, INGOT_SHARED);
    float *depths = (void *)(keys + pixels);
    uint32_t *payloads = (void *)(depths + pixels);
    bench_require(ingot_visibility_resolve(work->queue, self->buffer, depths, payloads));
    bench_require(ingot_wait(work->queue));
    for (int64_t i = 0; i < pixels; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &depths[i], sizeof bits);
        keys[i] = (isnan(depths[i]) ? 0 : (uint64_t)bits << 32) | payloads[i];
    }
    bool one_pass = ingot_visibility_get_strategy(self->buffer) == INGOT_VISIBILITY_ONE_PASS;
    double wrong = workload_wrong_pixels(work, keys, one_pass ? UINT64_MAX << 32 : UINT64_MAX);
    workload_free(work, keys);
    return wrong;
}

static void race(const char *name, const workload *work, ingot_visibility_strategy strategy,
                 peer *rival) {
    contender own = {.work = work};
    ingot_visibility_options options = {
        .size = sizeof options, .width = work->width, .height = work->height, .strategy = strategy};
    bench_require(ingot_visibility_create(work->device, &options, &own.buffer));
    const bench_side sides[] = {{sample, &own}, {peer_sample, rival}};
    const int count = rival->name ? 2 : 1;
    double seconds[2] = {0};
    for (int i = 0; i < count; i++) {
        sides[i].sample(sides[i].context);
    }
    bench_race(sides, count, seconds);
    bench_report(&(bench_row){.name = name,
                              .operations = (double)work->count,
                              .ingot = {seconds[0], wrong_pixels(&own)},
                              .peer = {seconds[1], rival->name ? peer_wrong_pixels(rival) : 0},
                              .peer_form = rival->name});
    ingot_visibility_destroy(own.buffer);
}

static void measure_size(workload *work, int width, int height) {
    static const struct {
        const char *name;
        ingot_visibility_strategy strategy;
        peer (*open_peer)(const workload *work);
    } rows[] = {{"native", INGOT_VISIBILITY_NATIVE, peer_plain_loop},
                {"two-passes", INGOT_VISIBILITY_TWO_PASSES, peer_plain_loop},
                {"one-pass", INGOT_VISIBILITY_ONE_PASS, peer_plain_loop},
                {"locks", INGOT_VISIBILITY_LOCKS, peer_plain_loop},
                {"locks-beside-locks", INGOT_VISIBILITY_LOCKS, peer_other_locks}};
    peer rival = {0};
    peer (*opened)(const workload *work) = NULL;
    for (int i = 0; i < COUNT_OF(rows); i++) {
        char name[64];
        snprintf(name, sizeof name, "%dx%d/%s", width, height, rows[i].name);
        if (!bench_selected(name)) {
            continue;
        }
        if (!work->fragments) {
            workload_fill(work, width, height);
        }
        if (!bench.no_peer && opened != rows[i].open_peer) {
            peer_close(&rival);
            opened = rows[i].open_peer;
            rival = opened(work);
        }
        race(name, work, rows[i].strategy, &rival);
    }
    peer_close(&rival);
    if (work->fragments) {
        workload_empty(work);
    }
}

int main(int argc, char **argv) {
    bench_start(argc, argv,
                "Writes random fragments to a visibility buffer, on $INGOT_DEVICE or the best "
                "device.");
    workload work = {0};
    bench_require(ingot_device_open(NULL, &work.device));
    bench_require(ingot_queue_create(work.device, &work.queue));
    bench_require(ingot_timer_create(work.device, &work.timer));
    const ingot_device_info *device = ingot_device_describe(work.device);
    const int millions = strcmp(device->name, "cpu") == 0 ? 8 : 64;
    work.count = (int64_t)millions << 20;

    char title[256];
    snprintf(title, sizeof title,
             "%d Mi fragments on %s; rates count fragments, and errors wrong pixels", millions,
             device->description);
    bench_section("visibility", title);
    measure_size(&work, 64, 64);
    measure_size(&work, 1920, 1080);
    measure_size(&work, 3840, 2160);

    ingot_timer_destroy(work.timer);
    ingot_queue_destroy(work.queue);
    ingot_device_close(work.device);
    return bench_finish();
}
