#include "backends/cuda/timer.h"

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

ingot_status cuda_mark(const cuda_stream *stream, const mark_command *mark) {
    CUevent *events = mark->timer;
    return CUDA_CALL(cuEventRecord, events[mark->mark], stream->handle);
}
