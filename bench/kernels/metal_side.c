#include "base/embedded.h"
#include "common/bench.h"
#include "kernels/side.h"

#include <ingot/ingot.h>

#include <stdio.h>
#include <stdlib.h>

extern const embedded_file metal_kernels;

typedef struct place {
    ingot_device *device;
    ingot_queue *queue;
    ingot_timer *timer;
    ingot_library *library;
} place;

static place unchecked;
static place checked;

typedef struct launch {
    const place *on;
    const kernel_case *task;
    ingot_kernel *kernel;
    void *input;
    ingot_texture *texture;
    void *output;
} launch;

static bool open_place(const char *name, const ingot_check_options *check, place *on) {
    ingot_device_options options = {.size = sizeof options, .check = check};
    ingot_status status = ingot_device_open_with(name, &options, &on->device);
    if (status == INGOT_ERROR_NO_DEVICE) {
        printf("skipped: %s\n", ingot_error_message());
        return false;
    }
    bench_require(status);
    bench_require(ingot_queue_create(on->device, &on->queue));
    bench_require(ingot_timer_create(on->device, &on->timer));
    bench_require(ingot_library_open_memory(on->device, metal_kernels.name, metal_kernels.begin,
                                            metal_kernels.end - metal_kernels.begin, NULL,
                                            &on->library));
    return true;
}

bool metal_side_open(const char *name) {
    return open_place(name, NULL, &unchecked) &&
           open_place("cpu", &(ingot_check_options){.size = sizeof(ingot_check_options)}, &checked);
}

static void close_place(const place *on) {
    ingot_library_close(on->library);
    ingot_timer_destroy(on->timer);
    ingot_queue_destroy(on->queue);
    ingot_device_close(on->device);
}

void metal_side_close(void) {
    close_place(&unchecked);
    close_place(&checked);
}

static void *prepare_on(const place *on, const kernel_case *task, const char *kernel) {
    ingot_device *device = on->device;
    ingot_queue *queue = on->queue;
    launch *self = calloc(1, sizeof *self);
    if (!self) {
        bench_fail("out of memory");
    }
    self->on = on;
    self->task = task;
    int64_t bytes = case_input_bytes(task);
    bench_require(ingot_kernel_get(on->library, kernel, NULL, &self->kernel));
    bench_require(ingot_alloc(device, bytes, INGOT_PRIVATE, &self->input));
    bench_require(ingot_alloc(device, 4 * task->outputs, INGOT_PRIVATE, &self->output));
    bench_require(ingot_wrap(device, task->input, bytes, INGOT_READ_ONLY));
    bench_require(ingot_copy(queue, self->input, task->input, bytes));
    if (task->input_type == INGOT_U8) {
        ingot_texture_options options = {.size = sizeof options,
                                         .format = INGOT_RGBA8_UNORM,
                                         .width = task->n,
                                         .height = task->n};
        bench_require(ingot_texture_create(device, &options, &self->texture));
        bench_require(ingot_copy_to_texture(queue, self->texture, self->input, 0));
    }
    bench_require(ingot_wait(queue));
    bench_require(ingot_free(device, task->input));
    return self;
}

static void dispatch(const launch *self) {
    const kernel_case *task = self->task;
    ingot_grid grid = ingot_group_size(ingot_groups(task->groups[0], task->groups[1], 1),
                                       task->group_size[0], task->group_size[1], 1);
    ingot_argument input =
        self->texture ? ingot_texture_argument(self->texture) : ingot_buffer(self->input);
    bench_require(
        ingot_dispatch(self->on->queue, self->kernel, grid,
                       INGOT_ARGS(input, ingot_buffer(self->output), INGOT_VALUE(task->n))));
}

static double time_calls(void *state, int calls) {
    ingot_queue *queue = ((const launch *)state)->on->queue;
    ingot_timer *timer = ((const launch *)state)->on->timer;
    double seconds = 0;
    dispatch(state);
    bench_require(ingot_timer_start(queue, timer));
    for (int call = 0; call < calls; call++) {
        dispatch(state);
    }
    bench_require(ingot_timer_stop(queue, timer));
    bench_require(ingot_wait(queue));
    bench_require(ingot_timer_read(timer, &seconds));
    return seconds;
}

static void finish(void *state, void *output) {
    launch *self = state;
    ingot_device *device = self->on->device;
    ingot_queue *queue = self->on->queue;
    int64_t bytes = 4 * self->task->outputs;
    bench_require(ingot_wrap(device, output, bytes, INGOT_READ_WRITE));
    bench_require(ingot_fill(queue, self->output, 0, bytes));
    dispatch(self);
    bench_require(ingot_copy(queue, output, self->output, bytes));
    bench_require(ingot_wait(queue));
    bench_require(ingot_free(device, output));
    bench_require(ingot_free(device, self->output));
    bench_require(ingot_free(device, self->input));
    ingot_texture_destroy(self->texture);
    free(self);
}

static void *prepare(const kernel_case *task, const char *kernel) {
    return prepare_on(&unchecked, task, kernel);
}

static void *prepare_checked(const kernel_case *task, const char *kernel) {
    return prepare_on(&checked, task, kernel);
}

const side_functions metal_side = {prepare, time_calls, finish};
const side_functions checked_side = {prepare_checked, time_calls, finish};
