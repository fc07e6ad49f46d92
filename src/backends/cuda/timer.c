#include "backends/cuda/timer.h"

#include "base/clock.h"

#include <stdlib.h>

enum { MARK_COUNT = TIMER_STOP + 1 };

ingot_status cuda_create_timer(void *device, void **created) {
    CUevent *events = calloc(MARK_COUNT, sizeof(CUevent));
    if (!events) {
        return FAIL_NO_MEMORY("a timer");
    }
    ingot_status status = INGOT_OK;
    cuda_enter(device);
    for (int i = 0; i < MARK_COUNT && status == INGOT_OK; i++) {
        status = CUDA_CALL(cuEventCreate, &events[i], CU_EVENT_DEFAULT);
    }
    if (cuda_leave(status) != INGOT_OK) {
        cuda_destroy_timer(device, events);
        return status;
    }
    *created = events;
    return INGOT_OK;
}

void cuda_destroy_timer(void *device, void *timer) {
    CUevent *events = timer;
    cuda_enter(device);
    for (int i = 0; i < MARK_COUNT && events[i]; i++) {
        cuda.cuEventDestroy(events[i]);
    }
    cuda_leave(INGOT_OK);
    free(timer);
}

ingot_status cuda_read_timer(void *device, void *timer, double *seconds) {
    CUevent *events = timer;
    float milliseconds = 0;
    cuda_enter(device);
    CUresult result = cuda.elapsed_time(&milliseconds, events[TIMER_START], events[TIMER_STOP]);
    *seconds = milliseconds * 1e-3;
    return cuda_leave(cuda_check(result, "cannot read the timer"));
}

/* The driver gives intervals as floats, so the epoch must be recent for them to be exact. */
static ingot_status renew_epoch(cuda_device *device) {
    if (!device->epoch) {
        TRY(CUDA_CALL(cuEventCreate, &device->epoch, CU_EVENT_DEFAULT));
    } else if (clock_seconds() < device->epoch_seconds + 1) {
        return INGOT_OK;
    }
    TRY(CUDA_CALL(cuEventRecord, device->epoch, device->service.handle));
    TRY(CUDA_CALL(cuEventSynchronize, device->epoch));
    device->epoch_seconds = clock_seconds();
    return INGOT_OK;
}

ingot_status cuda_place_timer(void *native, void *timer, double *start) {
    cuda_device *device = native;
    CUevent *events = timer;
    float milliseconds = 0;
    cuda_enter(device);
    mutex_lock(&device->epoch_lock);
    ingot_status status = renew_epoch(device);
    if (status == INGOT_OK) {
        status = CUDA_CALL(elapsed_time, &milliseconds, device->epoch, events[TIMER_START]);
    }
    *start = device->epoch_seconds + (milliseconds * 1e-3);
    mutex_unlock(&device->epoch_lock);
    return cuda_leave(status);
}

ingot_status cuda_mark(const cuda_stream *stream, const mark_command *mark) {
    CUevent *events = mark->timer;
    return CUDA_CALL(cuEventRecord, events[mark->mark], stream->handle);
}
