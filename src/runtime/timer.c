#include "runtime/queue.h"
#include "runtime/recording.h"

#include <ingot/queue.h>

#include <stdlib.h>

struct ingot_timer {
    atomic_long references; /* the program's, and one for each mark that has not been waited for */
    ingot_device *device;
    void *native;
    bool started;
    bool stopped; /* since the latest start */
};

ingot_status ingot_timer_create(ingot_device *device, ingot_timer **timer) {
    REQUIRE(timer);
    *timer = NULL;
    REQUIRE(device);
    ingot_timer *created = calloc(1, sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a timer");
    }
    ingot_status status = device->backend->create_timer(device->native, &created->native);
    if (status != INGOT_OK) {
        free(created);
        return status;
    }
    created->references = 1;
    created->device = device_retain(device);
    *timer = created;
    return INGOT_OK;
}

void ingot_timer_destroy(ingot_timer *timer) {
    if (timer && --timer->references == 0) {
        timer->device->backend->destroy_timer(timer->device->native, timer->native);
        ingot_device_close(timer->device);
        free(timer);
    }
}

static void release_timer(void *timer) {
    ingot_timer_destroy(timer);
}

static ingot_status record_mark(recording *record, ingot_timer *timer, timer_mark mark) {
    if (timer->device != record->device) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the timer belongs to another device than the queue");
    }
    if (mark == TIMER_STOP && !timer->started) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the timer was never started");
    }
    timer->references++;
    TRY(recording_hold(record, release_timer, timer));
    TRY(recording_add(record, &(command){.kind = COMMAND_MARK, .mark = {timer->native, mark}}));
    timer->started = true;
    timer->stopped = mark == TIMER_STOP;
    return INGOT_OK;
}

static ingot_status mark_time(ingot_queue *queue, ingot_timer *timer, timer_mark mark) {
    recording record;
    TRY(queue_check_live(queue, "a timer"));
    TRY(recording_begin(queue, &record));
    return recording_end(&record, record_mark(&record, timer, mark));
}

ingot_status ingot_timer_start(ingot_queue *queue, ingot_timer *timer) {
    REQUIRE(timer);
    return mark_time(queue, timer, TIMER_START);
}

ingot_status ingot_timer_stop(ingot_queue *queue, ingot_timer *timer) {
    REQUIRE(timer);
    return mark_time(queue, timer, TIMER_STOP);
}

ingot_status ingot_timer_read(ingot_timer *timer, double *seconds) {
    REQUIRE(timer);
    REQUIRE(seconds);
    if (!timer->stopped) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the timer has not been stopped");
    }
    if (timer->references > 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the timer's commands have not been waited for");
    }
    return timer->device->backend->read_timer(timer->device->native, timer->native, seconds);
}
