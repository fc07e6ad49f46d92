/* Metal kernels on Ingot, beside the same algorithms in the device's own language. */
#include "common/bench.h"
#include "kernels/side.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double SAMPLE_SECONDS = 3e-3;

typedef struct runner {
    const side_functions *functions;
    const char *kernel;
    void *state;
    int calls;
} runner;

static double sample(void *context) {
    const runner *self = context;
    return self->functions->time(self->state, self->calls) / self->calls;
}

static bench_result finish(const runner *self, const kernel_case *task, double seconds) {
    void *output = calloc((size_t)task->outputs, 4);
    if (!output) {
        bench_fail("out of memory");
    }
    self->functions->finish(self->state, output);
    bench_result result = {seconds, case_error(task, output)};
    free(output);
    return result;
}

typedef struct pairing {
    const char *row_prefix;
    const side_functions *own;
    const side_functions *peer;
    const char *peer_name;
    const char *peer_suffix; /* of its kernel's name */
} pairing;

static void race(const char *name, kernel_case *task, const pairing *pair) {
    char twin[64];
    snprintf(twin, sizeof twin, "%s%s", task->name, pair->peer_suffix);
    runner sides[] = {{.functions = pair->own, .kernel = task->name},
                      {.functions = pair->peer, .kernel = twin}};
    int count = bench.no_peer ? 1 : 2;
    case_draw_input(task);
    for (int i = 0; i < count; i++) {
        sides[i].state = sides[i].functions->prepare(task, sides[i].kernel);
        sides[i].calls =
            (int)fmin(ceil(SAMPLE_SECONDS / sides[i].functions->time(sides[i].state, 1)), 100);
    }
    double seconds[2] = {0};
    bench_race((bench_side[]){{sample, &sides[0]}, {sample, &sides[1]}}, count, seconds);
    bench_row row = {.name = name,
                     .operations = task->operations,
                     .bytes = (double)(case_input_bytes(task) + (4 * task->outputs)),
                     .ingot = finish(&sides[0], task, seconds[0]),
                     .peer_form = pair->peer_name,
                     .tolerance = task->counts ? 0 : 1e-4};
    if (count == 2) {
        row.peer = finish(&sides[1], task, seconds[1]);
    }
    bench_report(&row);
    free(task->input);
}

static void race_family(family chosen, const pairing *pair) {
    kernel_case cases[CASE_COUNT];
    int64_t side = peer_simulates ? SIDE_FOR_SIMULATOR : SIDE_FOR_CPU;
    cases_list(peer_is_gpu ? SIDE_FOR_GPU : side, cases);
    for (int i = 0; i < CASE_COUNT; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", pair->row_prefix, cases[i].name);
        if (cases[i].family == chosen && bench_selected(name)) {
            race(name, &cases[i], pair);
        }
    }
}

int main(int argc, char **argv) {
    bench_start(argc, argv, "Metal kernels beside the same algorithms in CUDA or in OpenCL.");
    if (!bench.list && !(metal_side_open(peer_is_gpu ? "cuda" : "cpu") && peer_side_open())) {
        return EXIT_SUCCESS;
    }
    const pairing native = {"", &metal_side, &peer_side, peer_name, ""};
    if (peer_is_gpu) {
        bench_section("kernels", "Metal kernels beside CUDA");
        race_family(FAMILY_PLAIN, &native);
        race_family(FAMILY_SYNCHRONISING, &native);
        bench_section("matrices", "Products of SIMD-group matrices, n = 4096");
        race_family(FAMILY_MATRICES,
                    &(pairing){"", &metal_side, &metal_side, "multiply-adds", "_fma"});
    } else if (peer_simulates) {
        bench_section("simulator", "Checked kernels beside Oclgrind");
        const pairing simulated = {"", &checked_side, &peer_side, peer_name, ""};
        race_family(FAMILY_PLAIN, &simulated);
        race_family(FAMILY_SYNCHRONISING, &simulated);
    } else {
        bench_section("plain", "Metal kernels that never synchronise, beside OpenCL");
        race_family(FAMILY_PLAIN, &native);
        bench_section("barriers", "Metal kernels with barriers, beside OpenCL");
        race_family(FAMILY_SYNCHRONISING, &native);
        bench_section("checking", "Unchecked kernels beside checked ones");
        const pairing checking = {"checked/", &metal_side, &checked_side, "checked", ""};
        race_family(FAMILY_PLAIN, &checking);
        race_family(FAMILY_SYNCHRONISING, &checking);
    }
    metal_side_close();
    return bench_finish();
}
