#include "runtime/tracing.h"

#include "base/trace.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct traced_command {
    struct traced_command *next;
    command start;
    command stop;
} traced_command;

void tracing_instrument(const ingot_device *device, command_batch *batch) {
    if (!trace_is_on()) {
        return;
    }
    traced_command **end = &batch->traced;
    for (command **link = &batch->commands; *link; link = &(*link)->next) {
        command *work = *link;
        void *timer = NULL;
        traced_command *traced = arena_alloc(&batch->storage, sizeof *traced);
        if (work->kind == COMMAND_MARK || !traced ||
            device->backend->create_timer(device->native, &timer) != INGOT_OK) {
            continue;
        }
        traced->start = (command){.next = work, .kind = COMMAND_MARK, .mark = {timer, TIMER_START}};
        traced->stop =
            (command){.next = work->next, .kind = COMMAND_MARK, .mark = {timer, TIMER_STOP}};
        *link = &traced->start;
        work->next = &traced->stop;
        link = &work->next;
        *end = traced;
        end = &traced->next;
    }
}

static void describe_output(ingot_matrix output, int64_t inner, char *detail, size_t capacity) {
    snprintf(detail, capacity, "%s, %" PRId64 " x %" PRId64 " x %" PRId64 ", batch %" PRId64,
             ingot_type_name(output.type), output.rows, output.columns, inner, output.batch);
}

/* Returns the command's name. */
static const char *describe(const command *work, char *detail, size_t capacity) {
    switch (work->kind) {
    case COMMAND_COPY:
        snprintf(detail, capacity, "%" PRId64 " bytes", work->copy.row_bytes * work->copy.rows);
        return "copy";
    case COMMAND_FILL:
        snprintf(detail, capacity, "%" PRId64 " bytes", work->fill.bytes);
        return "fill";
    case COMMAND_DISPATCH: {
        const ingot_abi_launch *grid = &work->dispatch.launch->grid;
        snprintf(detail, capacity, "%u x %u x %u threads in groups of %u x %u x %u",
                 grid->threads[0], grid->threads[1], grid->threads[2], grid->group_size[0],
                 grid->group_size[1], grid->group_size[2]);
        return work->dispatch.name;
    }
    case COMMAND_PRODUCT:
        describe_output(work->product.c, work->product.a.columns, detail, capacity);
        return work->product.lower_only ? "syrk" : "gemm";
    case COMMAND_CHOLESKY:
        describe_output(work->cholesky.factor, work->cholesky.factor.rows, detail, capacity);
        return "cholesky";
    case COMMAND_SOLVE:
        describe_output(work->solve.x, work->solve.a.rows, detail, capacity);
        return "triangular solve";
    case COMMAND_LOGDET:
        return "log determinant";
    case COMMAND_REPLAY:
        return "replay";
    case COMMAND_MARK:
        break;
    }
    return "";
}

void tracing_report(const ingot_device *device, const void *queue, command_batch *batch) {
    const backend *table = device->backend;
    for (const traced_command *traced = batch->traced; traced; traced = traced->next) {
        void *timer = traced->start.mark.timer;
        char track_name[64];
        char detail[128] = "";
        snprintf(track_name, sizeof track_name, "queue on %s", device->info->name);
        trace_span span = {.track = queue,
                           .track_name = track_name,
                           .category = "command",
                           .name = describe(traced->start.next, detail, sizeof detail),
                           .detail = detail};
        if (table->read_timer(device->native, timer, &span.seconds) == INGOT_OK &&
            table->place_timer(device->native, timer, &span.start) == INGOT_OK) {
            trace_write(&span);
        }
        table->destroy_timer(device->native, timer);
    }
}
