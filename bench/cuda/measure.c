/* One sample is the same on both sides:
 *
 *     ballast | lead-in calls | event | timed calls | event
 *
 * The ballast is a run of large fills that lasts until the host has queued all the rest, so that no
 * time is spent waiting for the host. It also empties L2. The lead-in pushes out the dirty lines
 * that the fills leave there. Each call takes the next set of matrices.
 *
 * Each form of the peer is tried in a stream, and the better ones in a graph; the best of all is
 * raced. */
#include "cuda/measure.h"

#include "cuda/peer.h"

#include <math.h>
#include <stdio.h>

enum { BALLAST_BYTES = 512 << 20, MAX_FILLS = 100, MAX_CALLS = 32 };

static const double SAMPLE_SECONDS = 1e-3;

/* A form that is this much slower than the best will not win in a graph. */
static const double HOPELESS = 1.5;

typedef struct runner {
    const trial *run;
    const peer_form *form;     /* NULL for Ingot */
    cudaGraphExec_t graphs[2]; /* of the lead-in and of the timed calls, if it runs so */
    int lead_in;
    int calls;
    double host_seconds; /* that the latest sample took to queue */
    double seconds;
    ingot_status status;
} runner;

static gpu_buffer ballast;
static double fill_seconds;

static int clamp(double value, int lowest, int highest) {
    return (int)fmin(fmax(ceil(value), lowest), highest);
}

static double seconds_between_events(void) {
    float milliseconds = 0;
    gpu_synchronize();
    CHECK(cudaEventElapsedTime(&milliseconds, gpu.start, gpu.stop));
    return 1e-3 * milliseconds;
}

static void prepare_ballast(void) {
    ballast = gpu_allocate(BALLAST_BYTES);
    for (int lap = 0; lap < 3; lap++) {
        CHECK(cudaEventRecord(gpu.start, gpu.stream));
        CHECK(cudaMemsetAsync(ballast.address, 1, BALLAST_BYTES, gpu.stream));
        CHECK(cudaEventRecord(gpu.stop, gpu.stream));
    }
    fill_seconds = seconds_between_events();
}

static void record_calls(runner *side, int first, int count) {
    for (int call = first; call < first + count && side->status == INGOT_OK; call++) {
        side->status = trial_record(side->run, call % side->run->sets);
    }
}

static double sample_ingot(runner *side, int fills) {
    for (int fill = 0; fill < fills; fill++) {
        bench_require(ingot_fill(gpu.queue, ballast.pointer, 1, BALLAST_BYTES));
    }
    record_calls(side, 0, side->lead_in);
    bench_require(ingot_timer_start(gpu.queue, gpu.timer));
    record_calls(side, side->lead_in, side->calls);
    bench_require(side->status);
    bench_require(ingot_timer_stop(gpu.queue, gpu.timer));
    double began = bench_clock();
    bench_require(ingot_commit(gpu.queue));
    side->host_seconds = bench_clock() - began;
    bench_require(ingot_wait(gpu.queue));
    double seconds = 0;
    bench_require(ingot_timer_read(gpu.timer, &seconds));
    return seconds;
}

static bool queue_calls(const runner *side, bool timed) {
    if (side->graphs[timed]) {
        return cudaGraphLaunch(side->graphs[timed], gpu.stream) == cudaSuccess;
    }
    int first = timed ? side->lead_in : 0;
    int end = side->lead_in + (timed ? side->calls : 0);
    bool done = true;
    for (int call = first; call < end && done; call++) {
        done = side->form->call(side->run, side->form, call % side->run->sets);
    }
    return done;
}

static double sample_peer(runner *side, int fills) {
    double began = bench_clock();
    for (int fill = 0; fill < fills; fill++) {
        CHECK(cudaMemsetAsync(ballast.address, 1, BALLAST_BYTES, gpu.stream));
    }
    CHECK(!queue_calls(side, false));
    CHECK(cudaEventRecord(gpu.start, gpu.stream));
    CHECK(!queue_calls(side, true));
    CHECK(cudaEventRecord(gpu.stop, gpu.stream));
    side->host_seconds = bench_clock() - began;
    return seconds_between_events();
}

static double sample(void *context) {
    runner *side = context;
    int used = side->lead_in + side->calls;
    trial_restore(side->run, used < side->run->sets ? used : side->run->sets);
    int fills = clamp(1.5 * side->host_seconds / fill_seconds, 2, MAX_FILLS);
    double seconds = side->form ? sample_peer(side, fills) : sample_ingot(side, fills);
    side->seconds = seconds / side->calls;
    return side->seconds;
}

/* One call on set 0, outside any graph. False if it fails. */
static bool call_once(const runner *side) {
    trial_poison(side->run);
    if (!side->form) {
        ingot_status status = trial_record(side->run, 0);
        return status == INGOT_OK && ingot_wait(gpu.queue) == INGOT_OK;
    }
    bool done = side->form->call(side->run, side->form, 0);
    gpu_synchronize();
    return done;
}

/* Warms a side up, and sizes its samples. */
static bool plan(runner *side) {
    if (!call_once(side)) {
        return false;
    }
    const trial *run = side->run;
    side->calls = 1;
    double seconds = sample(side);
    if (seconds > 2 * SAMPLE_SECONDS) {
        return true;
    }
    side->calls = clamp(SAMPLE_SECONDS / seconds, 1, MAX_CALLS);
    side->lead_in = clamp(1.5 * (double)gpu.l2_bytes / (double)run->set_bytes, 1, side->calls);
    if (problem_is_in_place(&run->task)) {
        side->lead_in = clamp(side->lead_in, 0, run->sets / 2);
        side->calls = clamp(side->calls, 1, run->sets - side->lead_in);
    }
    side->host_seconds *= side->lead_in + side->calls;
    return true;
}

static void destroy_graphs(runner *side) {
    for (int timed = 0; timed < 2; timed++) {
        if (side->graphs[timed]) {
            CHECK(cudaGraphExecDestroy(side->graphs[timed]));
            side->graphs[timed] = NULL;
        }
    }
}

/* False if the library does something that a graph cannot hold. */
static bool capture(runner *side, bool timed) {
    cudaGraph_t graph = NULL;
    CHECK(cudaStreamBeginCapture(gpu.stream, cudaStreamCaptureModeRelaxed));
    bool done = queue_calls(side, timed);
    done = cudaStreamEndCapture(gpu.stream, &graph) == cudaSuccess && done;
    done = done && cudaGraphInstantiate(&side->graphs[timed], graph, 0) == cudaSuccess &&
           cudaGraphUpload(side->graphs[timed], gpu.stream) == cudaSuccess;
    if (graph) {
        CHECK(cudaGraphDestroy(graph));
    }
    cudaGetLastError();
    return done;
}

static double better_of_two_samples(runner *side) {
    double first = sample(side);
    if (first < 2 * SAMPLE_SECONDS) {
        side->seconds = fmin(first, sample(side));
    }
    return side->seconds;
}

static runner best_peer(const trial *run, peer_form forms[MAX_FORMS]) {
    bool factors = run->task.operation == CHOLESKY || run->task.operation == CHOLESKY_AND_SOLVE;
    int count = factors ? cusolver_forms(run, forms) : cublas_forms(run, forms);
    runner sides[MAX_FORMS];
    runner best = {.seconds = INFINITY};
    for (int index = 0; index < count; index++) {
        sides[index] = (runner){.run = run, .form = &forms[index], .seconds = INFINITY};
        if (plan(&sides[index]) && sample(&sides[index]) < best.seconds) {
            best = sides[index];
        }
    }
    if (!best.form) {
        bench_fail("NVIDIA's libraries refuse the problem in every form");
    }
    double limit = HOPELESS * best.seconds;
    for (int index = 0; index < count; index++) {
        runner *side = &sides[index];
        if (side->seconds < limit && (side->lead_in == 0 || capture(side, false)) &&
            capture(side, true) && better_of_two_samples(side) < best.seconds) {
            destroy_graphs(&best);
            best = *side;
        } else {
            destroy_graphs(side);
        }
    }
    return best;
}

static bench_result result_of(const runner *side, double seconds) {
    ingot_triangle triangle = side->form ? side->form->triangle : side->run->task.triangle;
    return (bench_result){seconds, call_once(side) ? trial_error(side->run, triangle) : NAN};
}

static void race(const char *name, runner *ingot) {
    const problem *task = &ingot->run->task;
    peer_form forms[MAX_FORMS];
    runner peer = bench.no_peer ? (runner){0} : best_peer(ingot->run, forms);
    double seconds[2] = {0};
    bench_race((bench_side[]){{sample, ingot}, {sample, &peer}}, peer.form ? 2 : 1, seconds);

    char form_name[sizeof forms[0].name + 16];
    bench_row row = {.name = name,
                     .bytes = problem_bytes(task),
                     .ingot = result_of(ingot, seconds[0]),
                     .tolerance = problem_tolerance(task)};
    row.operations = row.bytes > 0 ? 0 : problem_operations(task);
    if (peer.form) {
        snprintf(form_name, sizeof form_name, "%s%s", peer.form->name,
                 peer.graphs[1] ? ", graph" : "");
        row.peer = result_of(&peer, seconds[1]);
        row.peer_form = form_name;
    }
    bench_report(&row);
    destroy_graphs(&peer);
}

void measure(const char *name, const problem *task) {
    if (!ballast.pointer) {
        prepare_ballast();
    }
    trial run = trial_create(task);
    runner ingot = {.run = &run};
    if (plan(&ingot)) {
        race(name, &ingot);
    } else {
        bench_report_failure(name, ingot_error_message());
    }
    trial_destroy(&run);
}
