/* A loop shaped like a model's step: 500 MB of weights and 330 MB of activations, 250 commands, 1
 * KB of new tokens written before, and 1 KB of results read after. Every activation changes each
 * step. The private side moves those two kilobytes through a small shared buffer. */
#include "runtime.h"

#include "raw.h"

#include <stdio.h>
#include <string.h>

enum { LAYERS = 50, ROWS = 256, WIDTH = 768, WIDE = 3264, ACTIVATES = 4, STEPS = 5 };

static const int64_t LAYER_WEIGHTS = (int64_t)WIDTH * WIDE;
static const int64_t NARROW = (int64_t)ROWS * WIDTH;
static const int64_t LAYER_ACTIVATIONS =
    ((int64_t)ROWS * WIDE) + ((int64_t)ACTIVATES * ROWS * WIDTH);

typedef struct model {
    const gpu *on;
    ingot_kernel *embed;
    ingot_kernel *activate;
    float *weights;
    float *activations; /* the tokens, then each layer's */
    float *mailbox;     /* NULL on the shared side */
    uint64_t random;
    float result[ROWS];
} model;

static int64_t activation_bytes(void) {
    return (ROWS + (LAYERS * LAYER_ACTIVATIONS)) * (int64_t)sizeof(float);
}

/* Returns the layer's output. */
static float *record_layer(const model *self, int layer, const float *in) {
    ingot_queue *queue = self->on->queue;
    const float *weights = self->weights + (layer * LAYER_WEIGHTS);
    float *out = self->activations + ROWS + (layer * LAYER_ACTIVATIONS);
    float *product = out + (ACTIVATES * NARROW);
    ingot_grid grid = ingot_threads(NARROW, 1, 1);
    ingot_argument width = INGOT_VALUE((uint32_t)WIDTH);
    for (int i = 0; i < ACTIVATES; i++, in = out, out += NARROW) {
        bench_require(ingot_dispatch(
            queue, layer + i == 0 ? self->embed : self->activate, grid,
            INGOT_ARGS(ingot_buffer(out), ingot_buffer(in), ingot_buffer(weights), width)));
    }
    bench_require(ingot_gemm(queue, 1, ingot_row_major(in, INGOT_F32, ROWS, WIDTH),
                             ingot_row_major(weights, INGOT_F32, WIDTH, WIDE), 0,
                             ingot_row_major(product, INGOT_F32, ROWS, WIDE), NULL));
    return product;
}

static void step(model *self) {
    ingot_queue *queue = self->on->queue;
    uint32_t tokens[ROWS];
    for (int i = 0; i < ROWS; i++) {
        tokens[i] = (uint32_t)(bench_random(&self->random) % WIDE);
    }
    memcpy(self->mailbox ? self->mailbox : self->activations, tokens, sizeof tokens);
    if (self->mailbox) {
        bench_require(ingot_copy(queue, self->activations, self->mailbox, sizeof tokens));
    }
    const float *latest = self->activations;
    for (int layer = 0; layer < LAYERS; layer++) {
        latest = record_layer(self, layer, latest);
    }
    if (self->mailbox) {
        bench_require(ingot_copy(queue, self->mailbox, latest, sizeof self->result));
    }
    bench_require(ingot_wait(queue));
    memcpy(self->result, self->mailbox ? self->mailbox : latest, sizeof self->result);
}

static double sample(void *self) {
    double start = bench_clock();
    for (int i = 0; i < STEPS; i++) {
        step(self);
    }
    return (bench_clock() - start) / STEPS;
}

static model new_model(const gpu *on, ingot_storage storage) {
    return (model){
        .on = on,
        .embed = kernel_named(on, "embed"),
        .activate = kernel_named(on, "activate"),
        .weights = allocate(on, LAYERS * LAYER_WEIGHTS * (int64_t)sizeof(float), storage),
        .activations = allocate(on, activation_bytes(), storage),
        .mailbox =
            storage == INGOT_PRIVATE ? allocate(on, ROWS * sizeof(float), INGOT_SHARED) : NULL};
}

void measure_step(const gpu *on, const char *name) {
    model shared = new_model(on, INGOT_SHARED);
    model private = new_model(on, INGOT_PRIVATE);
    uint64_t random = 1;
    /* Large enough that a layer does not forget its input. */
    for (int64_t i = 0; i < LAYERS * LAYER_WEIGHTS; i++) {
        shared.weights[i] = (float)(int32_t)bench_random(&random) * 0x1p-31F * 0.2F;
    }
    bench_require(ingot_copy(on->queue, private.weights, shared.weights,
                             LAYERS * LAYER_WEIGHTS * (int64_t)sizeof(float)));
    step(&shared);
    step(&private);
    double seconds[2];
    bench_race((bench_side[]){{sample, &shared}, {sample, &private}}, 2, seconds);

    uint64_t address = 0;
    bench_require(ingot_device_address(on->device, private.activations, &address));
    double download = raw_download_seconds(address, activation_bytes());
    char note[96];
    snprintf(note, sizeof note, "private; one download of the activations takes %.0f us",
             download * 1e6);
    bool same = memcmp((void *)shared.result, (void *)private.result, sizeof shared.result) == 0;
    bench_report(&(bench_row){.name = name,
                              .ingot = {seconds[0], same ? 0 : 1},
                              .peer = {seconds[1], 0},
                              .peer_form = note});
}
