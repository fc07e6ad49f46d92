#include "backends/cpu/timer.h"

#include <stdlib.h>

ingot_status cpu_create_timer(void *device, void **timer) {
    (void)device;
    *timer = calloc(1, sizeof(cpu_timer));
    return *timer ? INGOT_OK : FAIL_NO_MEMORY("a timer");
}

void cpu_destroy_timer(void *device, void *timer) {
    (void)device;
    free(timer);
}

ingot_status cpu_read_timer(void *device, void *native, double *seconds) {
    (void)device;
    const cpu_timer *timer = native;
    *seconds = timer->marks[TIMER_STOP] - timer->marks[TIMER_START];
    return INGOT_OK;
}

ingot_status cpu_place_timer(void *device, void *timer, double *start) {
    (void)device;
    *start = ((const cpu_timer *)timer)->marks[TIMER_START];
    return INGOT_OK;
}
