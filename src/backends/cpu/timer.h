/* The entries for timers of a back end whose marks are readings of clock_seconds(). */
#ifndef INGOT_BACKENDS_CPU_TIMER_H
#define INGOT_BACKENDS_CPU_TIMER_H

#include "runtime/command.h"

typedef struct cpu_timer {
    double marks[2];
} cpu_timer;

ingot_status cpu_create_timer(void *device, void **timer);
void cpu_destroy_timer(void *device, void *timer);
ingot_status cpu_read_timer(void *device, void *native, double *seconds);
ingot_status cpu_place_timer(void *device, void *timer, double *start);

#endif
